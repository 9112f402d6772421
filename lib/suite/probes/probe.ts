import { basename, dirname } from 'node:path';
import { type Case, conversation, DEFAULT_SETTINGS, DEFAULT_TOOLS, makeCase } from '../../model/case.ts';
import { findSkill, leadingCommand, type Plugin } from '../../model/plugin.ts';
import { type Place, type Problem, problem } from '../../model/problem.ts';
import { hashOf } from '../../system/hash.ts';
import { ancestors, isWithin } from '../../system/paths.ts';
import { graderBase } from '../checks.ts';
import type { Field } from '../field.ts';
import { caseId, skillHolding } from '../reader.ts';

/** Enough to look around before choosing, and too few to pay for the whole task. */
const PROBE_TURNS = 5;
/** A subagent is outside the turn cap, and may have skills preloaded. */
const PROBE_SETTINGS = { ...DEFAULT_SETTINGS, threshold: 0.5, baseline: false, timeoutSeconds: 300 };
const SPLITS = ['train', 'validation', 'held-out'] as const;
const SPLIT_NAMES = {
  train: ['train', 'training'],
  validation: ['validation', 'val', 'dev'],
  'held-out': ['held-out', 'holdout', 'test'],
};

/** One request, and the choice of skill that it should lead to. */
export interface Probe
  extends Pick<Case, 'name' | 'format' | 'tags'>,
    Partial<Pick<Case, 'language' | 'split' | 'group'>> {
  /** The author's id for it, if the format has one. */
  key: string | null;
  prompt: string;
  expect: 'fire' | 'quiet';
  /** Null means any skill of the target. */
  skill: string | null;
  /** Other skills that would be as right. */
  others?: string[];
  /** Where it stands in its file. Finding a line is slow, so it is asked only for a message. */
  place(): Place;
}

export function probeCase({ file, target }: Pick<Case, 'file' | 'target'>, probe: Probe): Case {
  const { key, prompt, expect, skill, others = [], place: _place, ...labels } = probe;
  const skills = skill ? [skill, ...others] : [];
  const names = skills.join(' or ');
  const text = expect === 'fire' ? `Chooses ${names || 'a skill'}` : `Does not choose ${names || 'any skill'}`;
  return makeCase({
    ...labels,
    // Named by its words, so that adding a probe above it does not cost its stored trials.
    id: `${caseId(file, target)}#${key ?? hashOf(prompt).slice(0, 8)}`,
    tags: [...new Set(labels.tags)],
    file,
    target,
    subject: skill ? { kind: 'skill', name: skill } : { kind: 'plugin', name: target?.name ?? '' },
    action: conversation({
      kind: 'probe',
      prompt,
      maxTurns: PROBE_TURNS,
      // A subagent would go on working, and costing, after the choice.
      tools: { set: 'usual', granted: DEFAULT_TOOLS, wanted: [], removed: ['Agent'] },
    }),
    graders: [{ type: 'selection', ...graderBase(text, 'selection'), expect, skills }],
    selection: [{ expect, skills }],
    settings: PROBE_SETTINGS,
    skip: slashProblem(probe),
  });
}

function slashProblem({ prompt, place }: Probe): Problem | null {
  const command = leadingCommand(prompt);
  if (!command) return null;
  const message = `The probe begins with /${command.name}. A command runs without the model choosing it, so there is no choice to measure.`;
  return problem('PROBE_SLASH', place(), message, 'Put the request in plain words.');
}

/** Says once for each skill, before anything is paid for, that its probes cannot pass. */
export function warnOfHidden(cases: Case[]): Case[] {
  const warned = new Set<string>();
  return cases.map((each) => {
    const skill =
      each.target && each.action.kind === 'probe' && each.selection[0]?.expect === 'fire'
        ? findSkill(each.target, each.subject.name)
        : null;
    if (!skill?.hidden || each.subject.kind !== 'skill' || warned.has(skill.name)) return each;
    warned.add(skill.name);
    const message = `${skill.name} has \`disable-model-invocation\`, so the model is never told of it and its probes will miss.`;
    const fix = 'Remove that setting, or these probes.';
    return { ...each, warnings: [...each.warnings, problem('PROBE_HIDDEN', { file: each.file }, message, fix)] };
  });
}

/** The skill that a file's place points to: the one it stands in, one that it or a folder is named after, or the only one. */
export function skillAround(file: string, target: Plugin | null): string | null {
  if (!target) return null;
  const { skills, root } = target;
  const top = target.kind === 'project' ? dirname(root) : root;
  const folders = ancestors(dirname(file)).filter((folder) => folder !== root && isWithin(top, folder));
  const names = folders.map((folder) => basename(folder)).flatMap((name) => [name, name.replace(/-workspace$/, '')]);
  const skill =
    skillHolding(file, target) ??
    skills.find(({ name }) => names.includes(name) && name !== 'evals') ??
    skills.find(
      ({ name }) => basename(file).replace(/([._-]?(triggers?|evals?|cases|queries|routing))*\.\w+$/, '') === name,
    ) ??
    (skills.length === 1 ? skills[0] : undefined);
  return skill?.name ?? null;
}

export function splitOf(field: Field): Case['split'] {
  const word = field.word(Object.values(SPLIT_NAMES).flat());
  return SPLITS.find((split) => word !== null && SPLIT_NAMES[split].includes(word)) ?? null;
}
