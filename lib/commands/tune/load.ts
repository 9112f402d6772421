import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Case, promptOf } from '../../model/case.ts';
import type { RunOptions } from '../../model/options.ts';
import { findSkill, type Plugin, type Skill } from '../../model/plugin.ts';
import { refuse, UserError } from '../../model/problem.ts';
import type { TuneSettings } from '../../model/tuning.ts';
import type { PlannedCase } from '../../plan/experiment.ts';
import { filterCases } from '../../suite/filter.ts';
import { loadSuites } from '../../suite/load.ts';
import { probeCase } from '../../suite/probes/probe.ts';
import { isDirectory, realPath, statOf } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import { Targets } from '../../target/locate.ts';
import { type Prepared, prepare } from '../plan.ts';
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
  /** Every probe, by id. */
  planned: Map<string, PlannedCase>;
  /** Its plan is the current description on the training and validation probes, which every search measures. */
  prepared: Prepared;
}

/** A skill by its folder or file, or by its name in the plugin around the current folder. */
export function locateSkill(given: string, targets = new Targets()): { plugin: Plugin; skill: Skill } {
  const path = statOf(given) ? realPath(given) : null;
  const plugin = targets.enclosing(path === null ? realPath('.') : isDirectory(path) ? path : dirname(path));
  const skills = plugin?.skills ?? [];
  const skill =
    skills.find(({ dir, file }) => path !== null && (dir === path || file === path)) ??
    (plugin && findSkill(plugin, given)) ??
    (path === plugin?.root && skills.length === 1 ? skills[0] : undefined);
  if (plugin && skill) return { plugin, skill };
  const names = skills.map(({ name }) => name);
  const meant = closest(given, names);
  const fix = meant
    ? `Did you mean ${meant}?`
    : `Give the skill's folder${names.length > 0 ? `, or choose from: ${names.join(', ')}` : ''}.`;
  return refuse('SKILL_UNKNOWN', null, `"${given}" is not a skill${plugin ? ` of ${plugin.name}` : ''}.`, fix);
}

export async function loadTunable(settings: TuneSettings, options: RunOptions, dry: boolean): Promise<Tunable> {
  const targets = new Targets();
  const { plugin, skill } = locateSkill(settings.file, targets);
  const content = readFileSync(skill.file);
  checkTunable(skill, content, settings);

  const suites = loadSuites(options.paths, targets);
  // A probe that did not load may be the one that would have rejected a candidate.
  if (suites.problems.length > 0) throw new UserError(...suites.problems);
  const relevant = suites.cases
    .filter((each) => each.target === plugin)
    .flatMap(asProbe)
    .filter((each) => !each.skip && roleOf(each, skill));
  const cases = distinct(relevant.length > 0 ? filterCases(relevant, options) : [], skill);
  const probes = splitProbes(
    cases.flatMap((each) => unsplit(each, skill)),
    skill.name,
  );

  const prepared = await prepare({ ...suites, cases }, { workflow: 'tune', options, targets, dry });
  const blocked = prepared.plan.find((each) => each.blocked)?.blocked;
  if (blocked) refuse('TUNE_BLOCKED', null, blocked.reason, '');
  const planned = new Map(prepared.plan.map((each) => [each.case.id, { ...each, arms: each.arms.slice(0, 1) }]));
  const plan = probes.flatMap(({ id, split }) => (split === 'held-out' ? [] : (planned.get(id) ?? [])));
  const current = oneLine(skill.description ?? '');
  return { plugin, skill, content, current, probes, planned, prepared: { ...prepared, name: skill.name, plan } };
}

function checkTunable(skill: Skill, content: Buffer, { candidates, maxChars }: TuneSettings): void {
  const place = { file: skill.file };
  if (skill.hidden) {
    const message = `${skill.name} has \`disable-model-invocation\`, so no description can make the model choose it.`;
    refuse('TUNE_HIDDEN', place, message, 'Remove that setting first.');
  }
  if (!skill.description || !withDescription(content, 'Another description.')) {
    const message = 'Claude Code cannot read a whole description from this frontmatter, so there is nothing to tune.';
    refuse('TUNE_FRONTMATTER', place, message, 'Mend it first: `skill-lab validate` says how.');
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
function asProbe(of: Case): Case[] {
  if (of.action.kind === 'probe') return [of];
  if (!of.selection.some(({ expect, skills }) => expect === 'quiet' && skills.length === 0)) return [];
  const { name, format, tags, language, split, group, file, target, workspace, skip } = of;
  const labels = { name, format, tags, language, split, group, key: null, place: () => ({ file }) };
  const probe = probeCase({ ...labels, prompt: promptOf(of), expect: 'quiet', skill: null }, file, target);
  return [{ ...probe, workspace, skip: skip ?? probe.skip }];
}

function roleOf({ selection: [rule] }: Case, skill: Skill): TuneProbe['role'] | null {
  const [named] = rule?.skills ?? [];
  if (rule?.expect === 'fire') return named ? (named === skill.name ? 'positive' : 'sibling') : null;
  return !named || named === skill.name ? 'negative' : null;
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

function unsplit(of: Case, skill: Skill): Unsplit[] {
  const [role, prompt] = [roleOf(of, skill), promptOf(of)];
  return role ? [{ id: of.id, prompt, role, unit: of.group ?? prompt, split: of.split }] : [];
}
