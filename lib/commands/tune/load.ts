import { readFileSync } from 'node:fs';
import { isProbe } from '../../model/actions.ts';
import { type Case, promptOf } from '../../model/case.ts';
import type { Experiment } from '../../model/experiment.ts';
import type { RunOptions } from '../../model/options.ts';
import type { Plugin, Skill } from '../../model/plugin.ts';
import { refuse, UserError } from '../../model/problem.ts';
import type { TuneSettings } from '../../model/tuning.ts';
import { WITH } from '../../plan/arms.ts';
import { filterCases } from '../../suite/filter.ts';
import { loadSuites } from '../../suite/load.ts';
import { probeCase } from '../../suite/probes/probe.ts';
import { Targets } from '../../target/locate.ts';
import { locateSkill } from '../../target/locate-skill.ts';
import type { CommandContext } from '../context.ts';
import type { Plan } from '../plan.ts';
import { makePlan } from '../plan.ts';
import { oneLine, withDescription } from './edit.ts';
import { splitProbes, type TuneProbe, type Unsplit } from './splits.ts';

/** A search that is ready to start, or to be described. */
export interface Tunable {
  plugin: Plugin;
  skill: Skill;
  /** The skill's file as the search began. */
  content: Buffer;
  current: string;
  probes: TuneProbe[];
  /** The current description on every probe. */
  everyProbe: Experiment;
  /** Its experiment is the current description on the training and validation probes, which every search measures. */
  plan: Plan;
}

export async function loadTunable(
  settings: TuneSettings,
  options: RunOptions,
  context: CommandContext,
  mayStart: boolean,
): Promise<Tunable> {
  const targets = new Targets();
  const { plugin, skill } = locateSkill(settings.file, targets);
  const content = readFileSync(skill.file);
  checkTunable(skill, content, settings);

  const suites = loadSuites(options.paths, targets);
  // A probe that did not load may be the one that would have rejected a candidate.
  if (suites.problems.length > 0) throw new UserError(...suites.problems);
  const relevant = probesFor(
    suites.cases.filter((each) => each.target === plugin),
    skill,
  );
  const cases = distinct(relevant.length > 0 ? filterCases(relevant, options) : [], skill);
  const probes = splitProbes(
    cases.flatMap((each) => unsplit(each, skill)),
    skill.name,
  );

  const isHeldOut = ({ id }: Case): boolean => probes.some((probe) => probe.id === id && probe.split === 'held-out');
  const request = { workflow: 'tune', name: skill.name, options, targets, mayStart, arms: [WITH] };
  const plan = await makePlan({ ...suites, cases: cases.filter((each) => !isHeldOut(each)) }, request, context);
  const everyProbe = { cases: [...plan.experiment.cases, ...plan.replan(cases.filter(isHeldOut), [WITH]).cases] };
  const blocked = everyProbe.cases.find((each) => each.blocked)?.blocked;
  if (blocked) refuse('TUNE_BLOCKED', null, blocked.reason, '');
  return { plugin, skill, content, current: oneLine(skill.description ?? ''), probes, everyProbe, plan };
}

function probesFor(cases: Case[], skill: Skill): Case[] {
  return cases.flatMap(asProbe).filter((each) => !each.skip && roleOf(each, skill));
}

/** Whether these cases of the skill's plugin hold enough probes for a search. */
export function canTune(cases: Case[], skill: Skill): boolean {
  if (skill.hidden || !skill.description) return false;
  try {
    splitProbes(
      distinct(probesFor(cases, skill), skill).flatMap((each) => unsplit(each, skill)),
      skill.name,
    );
    return true;
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

function checkTunable(skill: Skill, content: Buffer, { candidates, maxChars }: TuneSettings): void {
  const place = { file: skill.file };
  if (skill.hidden) {
    const message = `${skill.name} has \`disable-model-invocation\`, so no description can make the model choose it.`;
    refuse('TUNE_HIDDEN', place, message, 'Remove that setting first.');
  }
  if (!skill.description || !withDescription(content, 'Another description.')) {
    const message = 'Claude Code cannot read a whole description from this frontmatter, so there is nothing to tune.';
    refuse('TUNE_FRONTMATTER', place, message, 'Fix it first: `skill-lab validate` says how.');
  }
  for (const candidate of candidates) {
    const { length } = [...candidate];
    if (length > maxChars)
      refuse(
        'USAGE',
        null,
        `A --candidate has ${length} characters, and the limit is ${maxChars}.`,
        'Shorten it, or raise --max-chars.',
      );
    if (!withDescription(content, candidate))
      refuse('USAGE', null, 'A --candidate is empty, or holds "---", which would end the frontmatter.', 'Reword it.');
  }
}

/** A conversation in which no skill may fire serves as a probe too. */
function asProbe(testCase: Case): Case[] {
  if (isProbe(testCase.action.kind)) return [testCase];
  if (!testCase.selection.some(({ expect, skills }) => expect === 'quiet' && skills.length === 0)) return [];
  const { name, format, tags, language, split, group, file, target, workspace, skip } = testCase;
  const labels = { name, format, tags, language, split, group, key: null, place: () => ({ file }) };
  const probe = probeCase({ ...labels, prompt: promptOf(testCase), expect: 'quiet', skill: null }, file, target);
  return [{ ...probe, workspace, skip: skip ?? probe.skip }];
}

function roleOf({ selection: [rule] }: Case, skill: Skill): TuneProbe['role'] | null {
  const named = rule?.skills ?? [];
  const isNamed = named.includes(skill.name);
  if (rule?.expect !== 'fire') return isNamed || named.length === 0 ? 'negative' : null;
  // A probe that a sibling may also answer says nothing of this description.
  if (isNamed) return named.length === 1 ? 'positive' : null;
  return named.length > 0 ? 'sibling' : null;
}

/** A request that two suites hold could be learnt from in one and held out in the other. */
function distinct(cases: Case[], skill: Skill): Case[] {
  const kept = new Map<string, Case>();
  for (const each of cases) {
    const words = oneLine(promptOf(each)).toLowerCase();
    const first = kept.get(words);
    if (first && (roleOf(first, skill) === 'positive') !== (roleOf(each, skill) === 'positive')) {
      const message = `${first.name} and ${each.name} are the same request, and only one expects ${skill.name}.`;
      refuse('PROBE_CONFLICT', { file: each.file }, message, 'Remove one of them.');
    }
    kept.set(words, first ?? each);
  }
  return [...kept.values()];
}

function unsplit(testCase: Case, skill: Skill): Unsplit[] {
  const [role, prompt] = [roleOf(testCase, skill), promptOf(testCase)];
  return role ? [{ id: testCase.id, prompt, role, unit: testCase.group ?? prompt, split: testCase.split }] : [];
}
