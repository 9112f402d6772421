import type { Decision } from '../model/comparison.ts';
import type { DryRun } from '../model/dry-run.ts';
import { refuse } from '../model/problem.ts';
import type { PlannedArm, PlannedCase } from '../plan/experiment.ts';
import type { CaseRun } from '../engine/scheduler.ts';
import { compareCases, errorRates, isSettled, skillKey } from '../score/comparison.ts';
import { baselineOf, pairOf } from '../score/pairs.ts';
import { lookSizes } from '../stats/looks.ts';
import { detectableDifference } from '../stats/power.ts';
import type { OpenRun } from './run.ts';
import type { Prepared } from './plan.ts';

type Planned = Pick<Prepared, 'plan' | 'options'>;

function hasBaseline(arms: PlannedArm[]): boolean {
  return arms.some(({ name }) => name === 'old' || name === 'without');
}

function compared({ plan }: Planned): PlannedCase[] {
  return plan.filter(({ blocked, arms }) => !blocked && hasBaseline(arms));
}

/** The trials per case and arm at which the comparison is tested, fixed before any is made. None without --max-runs. */
function looksOf(planned: Planned): number[] {
  const { maxRuns } = planned.options;
  const runs = compared(planned).map(({ settings }) => settings.runs);
  return maxRuns === undefined ? [] : lookSizes(Math.min(maxRuns, ...runs), maxRuns);
}

export function decisionOf(planned: Planned): Decision {
  const { minDelta, maxRuns, against, threshold } = planned.options;
  return {
    min_delta: minDelta ?? null,
    max_runs: maxRuns ?? null,
    looks: Math.max(1, looksOf(planned).length),
    thresholds: against === undefined || threshold !== undefined,
  };
}

/** A gate that had nothing to decide would pass every build. */
export function checkComparisonFlags({ plan, options }: Planned): void {
  const { minDelta, maxRuns, runs, shard } = options;
  const flag = maxRuns !== undefined ? '--max-runs' : minDelta !== undefined && '--min-delta';
  if (flag && !shard && plan.length > 0 && plan.every(({ arms }) => !hasBaseline(arms))) {
    const message = `${flag} needs a comparison, and these cases run in one arm.`;
    refuse('USAGE', null, message, 'Add --against REF or --ablation with-without.');
  }
  if (maxRuns === undefined) return;
  if (runs !== undefined && runs > maxRuns) {
    refuse('USAGE', null, `--runs ${runs} is more than --max-runs ${maxRuns}.`, 'Lower the one, or raise the other.');
  }
  if (shard) {
    const message = '--max-runs stops when the whole run is settled, which one shard cannot know.';
    refuse('USAGE', null, message, 'Give the shards a fixed --runs.');
  }
}

/** What the plan can say of the comparison before anything is spent. */
export function sensitivityOf(planned: Planned): DryRun['sensitivity'] {
  const all = compared(planned);
  const workflows = all.filter(({ case: of }) => of.action.kind !== 'probe');
  if (all.length === 0) return null;
  const { maxRuns } = planned.options;
  const keys = all.map(({ case: of }) =>
    skillKey({ target: of.target?.name ?? null, subject: of.subject, action: of.action.kind }),
  );
  const { whole } = errorRates(new Set(keys).size, decisionOf(planned).looks);
  const most = ({ settings }: PlannedCase): number => Math.max(settings.runs, maxRuns ?? 0);
  return {
    detectable_delta: detectableDifference((workflows.length > 0 ? workflows : all).map(most), whole),
    max_runs: maxRuns ?? null,
    most_added_trials: all.reduce((total, each) => total + (most(each) - each.settings.runs) * each.arms.length, 0),
  };
}

/** Makes the planned trials, and then under --max-runs adds rounds until the comparison is settled. */
export async function measureInRounds(planned: Planned, { runner, cases, results }: OpenRun): Promise<void> {
  await runner.fill(cases);
  for (const size of looksOf(planned).slice(1)) {
    const sofar = results();
    const [comparison, baseline] = [compareCases(sofar, decisionOf(planned)), baselineOf(sofar)];
    if (runner.brake.stop || !comparison || !baseline || isSettled(comparison)) return;
    // More trials teach nothing of a case whose arms share them, or of one that cannot be measured.
    const open = new Set(sofar.filter((each) => pairOf(each, baseline)?.stratum).map(({ id }) => id));
    const isOpen = (run: CaseRun): boolean => open.has(run.planned.case.id);
    await runner.fill(cases.filter(isOpen), (run) => Math.max(size, run.planned.settings.runs));
  }
}
