// What a case is about, and the baseline of `--ablation skill`, which lacks only that.

import { isWork } from '../model/actions.ts';
import type { Case } from '../model/case.ts';
import { type Agent, findAgent, findSkill, leadingCommand, type Plugin, type Skill } from '../model/plugin.ts';
import { type Problem, problem } from '../model/problem.ts';
import { listOfSome } from '../model/reason.ts';

/** The skills and agents that a case names. */
export function namedParts({ target, subject, selection, action }: Case): (Skill | Agent)[] {
  if (!target || action.kind === 'hook-call') return [];
  const skills = [
    ...(subject.kind === 'skill' ? [subject.name] : []),
    ...selection.filter(({ expect }) => expect === 'fire').flatMap((rule) => rule.skills),
    leadingCommand(action.prompt)?.name,
  ].flatMap((name) => (name && findSkill(target, name)) || []);
  const agents = [subject.kind === 'agent' && subject.name, action.agent].flatMap(
    (name) => (name && findAgent(target, name)) || [],
  );
  const named = [...new Set([...skills, ...agents])];
  return subject.kind === 'plugin' && named.length === 0 && target.skills.length === 1 ? target.skills : named;
}

/** The skill on whose line the case is reported, or for a case about the whole plugin the only one that it names. */
export function ownSkill(testCase: Case): Skill | undefined {
  const { subject, target } = testCase;
  if (subject.kind === 'skill') return target ? findSkill(target, subject.name) : undefined;
  const [only, other] = subject.kind === 'plugin' ? namedParts(testCase) : [];
  return only && !other && 'dir' in only ? only : undefined;
}

/** A plugin is staged once for each object, so a skill's cases must share one. */
const lessOne = new WeakMap<Skill, Plugin>();

/** Null for a loose skill, which leaves nothing. */
export function withoutSkill(target: Plugin, skill: Skill): Plugin | null {
  if (target.kind === 'skill') return null;
  const plugin = lessOne.get(skill) ?? {
    ...target,
    skills: target.skills.filter((each) => each !== skill),
    lacks: skill,
  };
  lessOne.set(skill, plugin);
  return plugin;
}

export function noOwnSkillWarning(cases: Case[]): Problem[] {
  const names = cases.filter((each) => isWork(each.action.kind) && !ownSkill(each)).map(({ name }) => name);
  const message = `With no one skill to leave out, these cases have no baseline: ${listOfSome(names)}.`;
  const fix = 'Name the skill in the case, or compare with no plugin at all by --ablation with-without.';
  return names.length > 0 ? [problem('ABLATION_NO_SKILL', null, message, fix)] : [];
}
