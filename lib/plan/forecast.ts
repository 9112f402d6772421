import type { Forecast } from '../model/dry-run.ts';
import { type ArmRun, type CaseRun, mayShare } from './keyed-case.ts';
import { Estimates, type Price } from './estimates.ts';
import { judgeCallsFor } from '../engine/grading.ts';
import type { Lookup } from './reuse.ts';
import { sum } from '../stats/summary.ts';

/** What one arm has still to do. */
interface Part {
  trials: number;
  reused: number;
  calls: number;
  reason: string | null;
  trialMs: number;
  costs: Price[];
}

const BASES: Record<Price['basis'], string> = {
  assumed: "a model's price is not known",
  listed: 'a rough guess from list prices',
  measured: "from this store's earlier trials",
};

/** What is left to pay for, once the stored trials and verdicts are taken off. */
export function forecastOf(cases: CaseRun[], lookup: Lookup): Forecast {
  const { options } = lookup;
  const scripted = options.modelScript !== undefined;
  const estimates = new Estimates(scripted);
  for (const run of cases) estimates.recall(run);
  const parts = cases
    .filter(({ blocked }) => !blocked)
    .flatMap((run) => run.arms.map((armRun) => partOf(run, armRun, estimates, lookup)));
  const [trials, reused] = [sum(parts.map((part) => part.trials)), sum(parts.map((part) => part.reused))];
  const costs = parts.flatMap((part) => part.costs).filter(({ usd }) => usd > 0);
  const weakest = (['assumed', 'listed', 'measured'] as const).find((each) =>
    costs.some(({ basis }) => basis === each),
  );
  const free = scripted ? 'the model is scripted' : reused > 0 ? 'the store has it all' : 'no model is needed';
  const busy = parts.filter((part) => part.trials > 0);
  const sharedMs = sum(busy.map((part) => part.trials * part.trialMs)) / options.concurrency;
  const reasons = new Map<string, number>();
  for (const part of busy) if (part.reason) reasons.set(part.reason, (reasons.get(part.reason) ?? 0) + part.trials);
  return {
    trials,
    reused,
    judge_calls: sum(parts.map(({ calls }) => calls)),
    cost_usd: weakest === 'assumed' ? null : sum(costs.map(({ usd }) => usd)),
    duration_ms: scripted ? null : Math.round(busy.reduce((most, part) => Math.max(most, part.trialMs), sharedMs)),
    basis: weakest ? BASES[weakest] : free,
    rerun_reasons: [...reasons].map(([reason, count]) => ({ reason, trials: count })),
  };
}

function partOf(run: CaseRun, armRun: ArmRun, estimates: Estimates, lookup: Lookup): Part {
  const { runs } = run.planned.settings;
  const ids = [...armRun.found.trials].flatMap(([repeat, id]) => (repeat < runs ? [id] : []));
  const shared = ids.length < runs && mayShare(run, armRun, lookup) && !isWider(run, armRun);
  const trials = shared || lookup.options.reuse === 'regrade' ? 0 : runs - ids.length;
  // Trials that both arms have are graded once.
  const graded = new Set(armRun === run.arms[0] ? [] : run.arms[0]?.found.trials.values());
  const calls =
    trials * judgeCallsFor(run, armRun.arm, null, lookup) +
    sum(ids.map((id) => (graded.has(id) ? 0 : judgeCallsFor(run, armRun.arm, id, lookup))));
  const times = (count: number, { usd, basis }: Price): Price => ({ usd: count * usd, basis });
  return {
    trials,
    reused: ids.length,
    calls,
    reason: armRun.found.reason,
    trialMs: estimates.trialMs(run, armRun),
    costs: [times(trials, estimates.trial(run, armRun)), times(calls, estimates.call(run, armRun))],
  };
}

/** Whether stored trials already show that the case opens a file in which the two versions differ. */
function isWider({ arms: [first] }: CaseRun, old: ArmRun): boolean {
  return [...(first?.found.trials ?? [])].some(([repeat, id]) => old.found.trials.get(repeat) !== id);
}
