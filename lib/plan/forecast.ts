import type { Forecast } from '../model/dry-run.ts';
import { sum } from '../stats/summary.ts';
import { Estimates, judgeCallsFor, type Price } from './estimates.ts';
import type { KeyedArm, KeyedCase } from './keyed-case.ts';
import { mayShare } from './keyed-case.ts';
import type { Lookup } from './reuse.ts';

/** What one arm has still to do. */
interface Remainder {
  trials: number;
  reused: number;
  calls: number;
  reason: string | null;
  trialMs: number;
  costs: Price[];
}

const BASES: Record<Price['basis'], string> = {
  assumed: "a model's price is not known",
  'list-price': 'a rough guess from list prices',
  measured: "from this store's earlier trials",
};

/** What is left to pay for, once the stored trials and verdicts are taken off. */
export function forecastOf(
  cases: KeyedCase[],
  judgePrompt: string | undefined,
  lookup: Lookup,
  concurrency: number,
): Forecast {
  const { scripted } = lookup;
  const estimates = new Estimates(scripted);
  for (const each of cases) estimates.recall(each);
  const parts = cases.flatMap((each) => each.arms.map((arm) => remainderOf(each, arm, estimates, lookup, judgePrompt)));
  const [trials, reused] = [sum(parts.map((part) => part.trials)), sum(parts.map((part) => part.reused))];
  const costs = parts.flatMap((part) => part.costs).filter(({ usd }) => usd > 0);
  const weakest = (['assumed', 'list-price', 'measured'] as const).find((each) =>
    costs.some(({ basis }) => basis === each),
  );
  const free = scripted ? 'the model is scripted' : reused > 0 ? 'the store has it all' : 'no model is needed';
  const busy = parts.filter((part) => part.trials > 0);
  const sharedMs = sum(busy.map((part) => part.trials * part.trialMs)) / concurrency;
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

function remainderOf(
  testCase: KeyedCase,
  keyed: KeyedArm,
  estimates: Estimates,
  lookup: Lookup,
  judgePrompt: string | undefined,
): Remainder {
  const { runs } = testCase.planned.settings;
  const [first] = testCase.arms;
  const ids = [...keyed.stored.ids].flatMap(([repeat, id]) => (repeat < runs ? [id] : []));
  // Stored trials may already show that the case opens a file in which the two versions differ.
  const differs = [...(first?.stored.ids ?? [])].some(([repeat, id]) => keyed.stored.ids.get(repeat) !== id);
  const shared = ids.length < runs && mayShare(testCase, keyed, lookup) && !differs;
  const trials = shared || lookup.reuse === 'regrade' ? 0 : runs - ids.length;
  // Trials that both arms have are graded once.
  const graded = new Set(keyed === first ? [] : first?.stored.ids.values());
  const callsFor = (id?: string): number => judgeCallsFor(testCase, keyed.arm, id, lookup.pool, judgePrompt);
  const calls = trials * callsFor() + sum(ids.filter((id) => !graded.has(id)).map(callsFor));
  const times = (count: number, { usd, basis }: Price): Price => ({ usd: count * usd, basis });
  return {
    trials,
    reused: ids.length,
    calls,
    reason: keyed.stored.reason,
    trialMs: estimates.trialMs(testCase, keyed),
    costs: [times(trials, estimates.trial(testCase, keyed)), times(calls, estimates.call(testCase, keyed))],
  };
}
