import { readFileSync } from 'node:fs';
import type { Case } from '../../model/case.ts';
import type { Experiment } from '../../model/experiment.ts';
import type { RunOptions } from '../../model/options.ts';
import type { Plugin, Skill } from '../../model/plugin.ts';
import { refuse, UserError } from '../../model/problem.ts';
import type { TuneSettings } from '../../model/tuning.ts';
import { WITH } from '../../plan/arms.ts';
import { splitProbes, type TuneProbe } from '../../plan/probe-splits.ts';
import { distinct, probesFor, unsplit } from '../../plan/tune-probes.ts';
import type { CommandContext } from '../../runs/context.ts';
import { makePlan, type Plan } from '../../runs/plan.ts';
import { filterCases } from '../../suite/filter.ts';
import { loadSuites } from '../../suite/load.ts';
import { Targets } from '../../target/locate.ts';
import { locateSkill } from '../../target/locate-skill.ts';
import { oneLine, withDescription } from './edit.ts';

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
