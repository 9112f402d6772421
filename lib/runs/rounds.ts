import type { Lab } from '../engine/lab.ts';
import { isProbe } from '../model/actions.ts';
import { type Decision, errorShares, type Staging } from '../model/comparison.ts';
import type { DryRun } from '../model/dry-run.ts';
import type { PlannedCase } from '../model/experiment.ts';
import type { Measurement } from '../model/measurement.ts';
import { refuse } from '../model/problem.ts';
import { caseResult } from '../score/case-result.ts';
import { compareCases, errorRates, isSettled } from '../score/comparison.ts';
import { baselineOf, pairOf, skillKey } from '../score/pairs.ts';
import { lookSizes } from '../stats/looks.ts';
import { detectableDifference } from '../stats/power.ts';
import { LEVELS, MOST_TRIALS } from '../stats/staging.ts';
import { sum } from '../stats/summary.ts';
import type { Plan } from './plan.ts';
import { hasOldArm, isOfEdit, measureStaged, withFirstRound } from './staging.ts';

type Planned = Pick<Plan, 'experiment' | 'options' | 'staging'>;

/** The trials of each case on which a staged run's verdict on a skill tends to rest. */
const USUAL_STAGED_TRIALS = 4;

/** `--runs`, where the command line gave it. A count in the project's file is only the suite's default. */
function askedRuns({ runs, projectFile }: Plan['options']): number | undefined {
  return projectFile?.used.includes('runs') ? undefined : runs;
}

/** A staged run starts with one trial of each case, unless their own verdicts count too. */
export function firstRound(options: Plan['options']): number | null {
  return options.threshold === undefined ? (askedRuns(options) ?? 1) : null;
}

export function staged(plan: Plan): Plan {
  const { staging, experiment, options } = plan;
  const first = firstRound(options);
  return staging ? Object.freeze({ ...plan, experiment: withFirstRound(experiment, first, options.maxRuns) }) : plan;
}

function hasBaseline({ arms }: PlannedCase): boolean {
  return arms.some(({ isBaseline }) => isBaseline);
}

function compared({ experiment }: Planned): PlannedCase[] {
  return experiment.cases.filter((planned) => !planned.blocked && hasBaseline(planned));
}

/** The trials per case and arm at which the comparison is tested, fixed before any is made. None without --max-runs. */
function looksOf(planned: Planned): number[] {
  const { maxRuns } = planned.options;
  // They must be the same in every shard.
  if (planned.staging) return lookSizes(1, maxRuns ?? MOST_TRIALS.case);
  const runs = compared(planned).map(({ settings }) => settings.runs);
  return maxRuns === undefined ? [] : lookSizes(Math.min(maxRuns, ...runs), maxRuns);
}

export function comparisonRules(planned: Planned): Decision {
  const { minDelta, maxRuns, against, threshold, models } = planned.options;
  return {
    min_delta: minDelta ?? null,
    max_runs: maxRuns ?? null,
    looks: Math.max(1, looksOf(planned).length),
    ...(models && { models: models.length }),
    thresholds: against === undefined || threshold !== undefined,
    ...(planned.staging && { staging: planned.staging }),
  };
}

/** A gate that had nothing to decide would pass every build. */
export function checkComparisonFlags({ experiment: { cases }, options, staging }: Planned): void {
  const { minDelta, maxRuns, shard } = options;
  const runs = staging ? askedRuns(options) : options.runs;
  const flag = maxRuns !== undefined ? '--max-runs' : minDelta !== undefined && '--min-delta';
  if (flag && !shard && cases.length > 0 && !cases.some(hasBaseline)) {
    const message = `${flag} needs a comparison, and these cases run in one arm.`;
    refuse('USAGE', null, message, 'Add --against REF or --ablation with-without.');
  }
  if (maxRuns === undefined) return;
  if (runs !== undefined && runs > maxRuns) {
    refuse('USAGE', null, `--runs ${runs} is more than --max-runs ${maxRuns}.`, 'Lower the one, or raise the other.');
  }
  if (shard && !staging) {
    const message = '--max-runs stops when the whole run is settled, which one shard cannot know.';
    refuse('USAGE', null, message, 'Give the shards a fixed --runs.');
  }
}

/** What the plan can say of the comparison before anything is spent. */
export function sensitivityOf(planned: Planned): DryRun['sensitivity'] {
  const all = compared(planned);
  const workflows = all.filter(({ case: testCase }) => !isProbe(testCase.action.kind));
  if (all.length === 0) return null;
  const { maxRuns } = planned.options;
  if (planned.staging) return stagedSensitivity(all, planned.staging, maxRuns);
  const keys = all.map(({ case: testCase }) =>
    skillKey({ target: testCase.target?.name ?? null, subject: testCase.subject, action: testCase.action.kind }),
  );
  const { whole } = errorRates(new Set(keys).size, errorShares(comparisonRules(planned)));
  const most = ({ settings }: PlannedCase): number => Math.max(settings.runs, maxRuns ?? 0);
  return {
    detectable_delta: detectableDifference((workflows.length > 0 ? workflows : all).map(most), whole),
    max_runs: maxRuns ?? null,
    most_added_trials: all.reduce((total, each) => total + (most(each) - each.settings.runs) * each.arms.length, 0),
  };
}

function stagedSensitivity(cases: PlannedCase[], staging: Staging, maxRuns?: number): DryRun['sensitivity'] {
  const most = maxRuns ?? MOST_TRIALS.case;
  const own = cases.filter((each) => isOfEdit(each.case, each.selection, staging));
  const main = own.length > 0 ? own : cases;
  const usual = Math.min(most, main.length > 2 ? USUAL_STAGED_TRIALS : most);
  const trials = main.map(({ settings }) => Math.max(settings.runs, usual));
  return {
    detectable_delta: detectableDifference(trials, 2 * LEVELS.main),
    max_runs: most,
    most_added_trials: sum(cases.filter(hasOldArm).map(({ settings }) => 2 * Math.max(0, most - settings.runs))),
  };
}

/** Makes the planned trials, and then adds rounds: in stages against an old version, or else all alike up to --max-runs. */
export async function measureInRounds(plan: Planned, lab: Lab): Promise<Measurement> {
  const { experiment, staging, options } = plan;
  if (staging)
    return measureStaged(lab, experiment, { ...comparisonRules(plan), staging }, options.maxCostUsd !== undefined);
  let measurement = await lab.measure(plan.experiment);
  for (const size of looksOf(plan).slice(1)) {
    const results = measurement.cases.map((each) => caseResult(each, ''));
    const [comparison, baseline] = [compareCases(results, comparisonRules(plan)), baselineOf(results)];
    if (measurement.stop || !comparison || !baseline || isSettled(comparison)) break;
    // More trials teach nothing of a case that cannot be measured.
    const open = new Set(results.filter((each) => pairOf(each, baseline)?.stratum).map(({ id }) => id));
    measurement = await lab.measure(plan.experiment, (planned) =>
      Math.max(planned.settings.runs, open.has(planned.case.id) ? size : 0),
    );
  }
  return measurement;
}
