import type { SelectionRule, Subject } from '../../model/case.ts';
import type { Grader, ToolUsedGrader } from '../../model/grader.ts';
import { findSkill, leadingCommand, type Plugin } from '../../model/plugin.ts';
import { withinRegexLimit } from '../../system/regex.ts';

export function isSkillGrader(grader: Grader): grader is ToolUsedGrader {
  return grader.type === 'tool_used' && grader.tool === 'Skill';
}

/** The target's skills whose call, with no arguments, a grader would count. */
export function skillsMatching({ inputMatch }: ToolUsedGrader, target: Plugin): string[] {
  const matches = (skill: string): boolean => new RegExp(inputMatch ?? '').test(JSON.stringify({ skill }));
  const spellings = (name: string | null): string[] => (name ? [name, `${target.name}:${name}`] : []);
  return withinRegexLimit(() =>
    target.skills.filter(({ name, alias }) => [name, alias].flatMap(spellings).some(matches)).map(({ name }) => name),
  );
}

/** What the Skill graders say must fire, or must not. */
export function selectionOf(graders: Grader[], target: Plugin | null, prompt: string): SelectionRule[] {
  if (!target) return [];
  const typed = findSkill(target, leadingCommand(prompt)?.name ?? '')?.name;
  return graders.filter(isSkillGrader).flatMap((grader): SelectionRule[] => {
    const expect = grader.max === 0 ? 'quiet' : grader.min > 0 ? 'fire' : null;
    if (!expect || (grader.outcome ?? 'ok') !== 'ok') return [];
    // A typed command makes no Skill call, so a grader that forbids the call does not forbid the command.
    const skills = skillsMatching(grader, target).filter((name) => expect === 'fire' || name !== typed);
    const any = grader.inputMatch === null && skills.length === target.skills.length && skills.length > 1;
    return skills.length > 0 ? [{ expect, skills: any ? [] : skills }] : [];
  });
}

export function subjectOf(rules: SelectionRule[], target: Plugin | null, prompt: string): Subject {
  const typed = target && findSkill(target, leadingCommand(prompt)?.name ?? '');
  const firing = rules.filter(({ expect }) => expect === 'fire');
  const [named, ...others] = new Set((firing.length > 0 ? firing : rules).flatMap(({ skills }) => skills));
  const name = typed?.name ?? (others.length === 0 ? named : undefined);
  return name ? { kind: 'skill', name } : { kind: 'plugin', name: target?.name ?? '' };
}
