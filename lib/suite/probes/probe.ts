import { basename, dirname } from 'node:path';
import * as z from 'zod';
import { type Case, conversation, DEFAULT_SETTINGS, DEFAULT_TOOLS, makeCase } from '../../model/case.ts';
import { findSkill, leadingCommand, type Plugin } from '../../model/plugin.ts';
import { type Place, type Problem, problem, refuse, UserError } from '../../model/problem.ts';
import { hashOf } from '../../system/hash.ts';
import { ancestors, isWithin } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import { caseId, type Loaded } from '../reader.ts';

/** Enough to look around before choosing, and too few to pay for the whole task. */
const PROBE_TURNS = 5;
/** A subagent is outside the turn cap, and may have skills preloaded. */
const PROBE_TOOLS = DEFAULT_TOOLS.filter((tool) => tool !== 'Agent');
const PROBE_SETTINGS = { ...DEFAULT_SETTINGS, threshold: 0.5, baseline: false, timeoutSeconds: 300 };

export const wordsSchema = z.string().regex(/\S/, 'expected some text');
export const tagsSchema = z.array(z.string()).nullish();
export const splitSchema = z.enum(['train', 'validation', 'held-out']).nullish();

/** One request, and the choice of skill that it should lead to. */
export interface Probe extends Pick<Case, 'name' | 'format' | 'tags' | 'language' | 'split' | 'group'> {
  /** The author's id for it, if the format has one. */
  key: string | null;
  prompt: string;
  expect: 'fire' | 'quiet';
  /** Null means any skill of the target. */
  skill: string | null;
  /** Where it stands in its file. Finding a line is slow, so it is asked only for a message. */
  place(): Place;
}

export function probeCase(probe: Probe, file: string, target: Plugin | null): Case {
  const { key, prompt, expect, skill, place: _place, ...labels } = probe;
  const skills = skill ? [skill] : [];
  const text = expect === 'fire' ? `Chooses ${skill ?? 'a skill'}` : `Does not choose ${skill ?? 'any skill'}`;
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
      tools: { granted: PROBE_TOOLS, wanted: [], removed: [] },
    }),
    graders: [{ type: 'selection', name: 'selection', text, weight: 1, hard: false, withOnly: false, expect, skills }],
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

/** Reads each entry apart, so that one bad entry does not hide the others. */
export function readEntries(file: string, count: number, read: (index: number) => Case[]): Loaded {
  if (count === 0) refuse('SUITE_EMPTY', { file, line: 1 }, 'The file holds no probe.', 'Add one, or remove the file.');
  const loaded: Loaded = { cases: [], problems: [] };
  for (let index = 0; index < count; index++) {
    try {
      loaded.cases.push(...read(index));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      loaded.problems.push(...error.problems);
    }
  }
  return { ...loaded, cases: warnOfHidden(loaded.cases) };
}

/** Says once for each skill, before anything is paid for, that its probes cannot pass. */
function warnOfHidden(cases: Case[]): Case[] {
  const warned = new Set<string>();
  return cases.map((each) => {
    const skill =
      each.target && each.selection[0]?.expect === 'fire' ? findSkill(each.target, each.subject.name) : null;
    if (!skill?.hidden || each.subject.kind !== 'skill' || warned.has(skill.name)) return each;
    warned.add(skill.name);
    const message = `${skill.name} has \`disable-model-invocation\`, so the model is never told of it and its probes will miss.`;
    const fix = 'Remove that setting, or these probes.';
    return { ...each, warnings: [problem('PROBE_HIDDEN', { file: each.file }, message, fix)] };
  });
}

/** The registered name of a skill that a suite names. With no target the name stands, and the case is not run. */
export function skillNamed(name: string, target: Plugin | null, place: () => Place): string {
  const skill = target && findSkill(target, name.trim());
  if (!target || skill) return skill?.name ?? name;
  const names = target.skills.map((each) => each.name);
  const meant = closest(name, names);
  const fix = meant ? `Write "${meant}".` : `Choose from: ${names.join(', ') || '(it has none)'}.`;
  return refuse('SKILL_UNKNOWN', place(), `${target.name} has no skill "${name}".`, fix);
}

/** The skill that a file's place points to: the one it stands in, one that a folder is named after, or the only one. */
export function skillAround(file: string, target: Plugin | null): string | null {
  if (!target) return null;
  const { skills, root } = target;
  const folders = ancestors(dirname(file)).filter((folder) => folder !== root && isWithin(root, folder));
  const skill =
    skills.find(({ dir }) => dir && isWithin(dir, file)) ??
    skills.find(({ name }) => folders.some((folder) => basename(folder) === name && name !== 'evals')) ??
    (skills.length === 1 ? skills[0] : undefined);
  return skill?.name ?? null;
}
