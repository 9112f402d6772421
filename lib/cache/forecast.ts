import type { Forecast } from '../model/dry-run.ts';
import { describeRerun, type RerunReason } from '../model/rerun-reason.ts';
import { groupBy, sum } from '../stats/summary.ts';
import { Estimates, judgeCallsFor, type Price } from './estimates.ts';
import { type KeyedArm, type KeyedCase, mayShare } from './keyed-case.ts';
import type { Lookup } from './lookup.ts';

/** What one arm has still to do, should every check fail. */
interface Remainder {
  trials: number;
  reused: number;
  toCheck: number;
  calls: number;
  /** One for each trial that ran before, and is sure to run again. */
  reasons: RerunReason[];
  trialMs: number;
  costs: Price[];
  /** Should every check pass. */
  leastUsd: number;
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
  const remainders = (each: KeyedCase): Remainder[] =>
    each.arms.map((arm) => remainderOf(each, arm, estimates, lookup, judgePrompt));
  const both = cases.map((each) => {
    const today = remainders(each);
    return { today, older: each.older && fallingBackOn(today, remainders(each.older.testCase)), ...each.older };
  });
  const parts = both.flatMap(({ today, older, allowed }) => (older && allowed ? older : today));
  const [trials, reused] = [total(parts, 'trials'), total(parts, 'reused')];
  const costs = parts.flatMap((part) => part.costs).filter(({ usd }) => usd > 0);
  const weakest = (['assumed', 'list-price', 'measured'] as const).find((each) =>
    costs.some(({ basis }) => basis === each),
  );
  const priced = (usd: number): number | null => (weakest === 'assumed' ? null : usd);
  const free = scripted ? 'the model is scripted' : reused > 0 ? 'the store has it all' : 'no model is needed';
  const busy = parts.filter((part) => part.trials > 0);
  const sharedMs = sum(busy.map((part) => part.trials * part.trialMs)) / concurrency;
  const reasons = busy.flatMap((part) => part.reasons);
  const passedOver = both.filter(({ older, allowed }) => older && !allowed);
  const saving = (what: (parts: Remainder[]) => number): number =>
    sum(passedOver.map(({ today, older = [] }) => what(today) - what(older)));
  const savedTrials = saving((each) => total(each, 'trials') - total(each, 'toCheck'));
  const savedUsd = Math.max(
    0,
    saving((each) => total(each, 'leastUsd')),
  );
  return {
    trials,
    reused,
    to_check: total(parts, 'toCheck'),
    judge_calls: total(parts, 'calls'),
    cost_usd: priced(sum(costs.map(({ usd }) => usd))),
    least_cost_usd: priced(total(parts, 'leastUsd')),
    duration_ms: scripted ? null : Math.round(busy.reduce((most, part) => Math.max(most, part.trialMs), sharedMs)),
    basis: weakest ? BASES[weakest] : free,
    rerun_reasons: groupBy(reasons, describeRerun).map((same) => ({
      reason: describeRerun(same[0]),
      reason_tag: same[0],
      trials: same.length,
    })),
    older_cases: both.filter(({ allowed }) => allowed).length,
    ...(savedTrials > 0 ? { across_updates: { trials: savedTrials, saving_usd: priced(savedUsd) } } : {}),
  };
}

function total(parts: Remainder[], field: 'trials' | 'reused' | 'toCheck' | 'calls' | 'leastUsd'): number {
  return sum(parts.map((part) => part[field]));
}

/** If one check of an older case fails, all of its arms run on today's version. */
function fallingBackOn(today: Remainder[], older: Remainder[]): Remainder[] {
  if (total(older, 'toCheck') === 0) return older;
  return today.map((part, index) => ({
    ...part,
    toCheck: part.trials,
    reasons: [],
    leastUsd: older[index]?.leastUsd ?? 0,
  }));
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
  const { ids, unverified, lost } = keyed.stored;
  const lacking = runs - ids.size;
  const runsNone = lookup.reuse === 'regrade';
  // Stored trials may already show that the case meets a file in which the two versions differ.
  const differs = [...(first?.stored.ids ?? [])].some(
    ([repeat, id]) => (ids.get(repeat) ?? unverified.get(repeat)) !== id,
  );
  const waits = lacking > 0 && !runsNone && !differs && mayShare(testCase, keyed, lookup);
  const versions = [first, keyed].map((each) => each?.arm.plugin && lookup.snapshotOf(each.arm.plugin).id);
  const isTwin = waits && versions[0] === versions[1];
  const trials = isTwin || runsNone ? 0 : lacking;
  const toCheck = waits ? trials : unverified.size;

  // Trials that both arms have are graded once.
  const graded = new Set(
    keyed === first || !first ? [] : [...first.stored.ids.values(), ...first.stored.unverified.values()],
  );
  const callsFor = (id?: string): number => judgeCallsFor(testCase, keyed.arm, id, lookup.pool, judgePrompt);
  const gradingOf = (stored: Map<number, string>): number =>
    sum([...stored.values()].filter((id) => !graded.has(id)).map(callsFor));
  const [sureCalls, unverifiedCalls] = [gradingOf(ids), gradingOf(unverified)];
  const calls = sureCalls + (runsNone ? unverifiedCalls : trials * callsFor());
  const [trial, call] = [estimates.trial(testCase, keyed), estimates.call(testCase, keyed)];
  const sureToRun = Math.max(0, trials - toCheck);
  return {
    trials,
    reused: ids.size,
    toCheck,
    calls,
    reasons: [...lost.values()].slice(0, sureToRun),
    trialMs: estimates.trialMs(testCase, keyed),
    costs: [
      { ...trial, usd: trials * trial.usd },
      { ...call, usd: calls * call.usd },
    ],
    leastUsd: sureToRun * trial.usd + (sureCalls + unverifiedCalls + sureToRun * callsFor()) * call.usd,
  };
}
