import type { CaseResult, Interval, TrialResult } from '../model/case-result.ts';
import type { BothArms, ComparisonVerdict, Estimate, Tasks } from '../model/comparison.ts';
import { type Difference, fixedDifference, gapOf, sampledDifference } from '../stats/difference.ts';
import type { Stratum } from '../stats/permutation.ts';
import { canDecide, trialsToSettle, unitsToSettle } from '../stats/power.ts';
import { average, known, mean, tidy } from '../stats/summary.ts';
import { type Baseline, type Pair, pairOf, stratumAt } from './pairs.ts';
import { byTask } from './tasks.ts';
import { type Extreme, isUnknown } from './unknown.ts';

export interface Standard {
  /** The error rate that this one estimate may spend. */
  alpha: number;
  minDelta: number | null;
  /** Where trials were staged: the verdict, given what this estimate's own test says. */
  decide?(own: Difference['sign'], extreme: Extreme): Difference['sign'];
}

type Sample = Pick<Pair, 'result' | 'stratum'>;
type Inference = Pick<
  Estimate,
  'delta' | 'range' | 'interval' | 'verdict' | 'p_value' | 'too_few_trials' | 'runs_needed' | 'min_delta' | 'tasks'
>;

const NOT_COMPARED: Inference = {
  delta: null,
  interval: null,
  verdict: null,
  p_value: null,
  too_few_trials: false,
  runs_needed: null,
  min_delta: null,
  tasks: null,
};

export function estimateOf(cases: CaseResult[], baseline: Baseline, standard: Standard): Estimate {
  const pairs = cases.flatMap((each) => pairOf(each, baseline) ?? []);
  // A case that was skipped has no trials. One whose trials were all lost is as unknown as they are.
  const tried = cases.filter(({ arms }) => arms.with.trials.length > 0 && arms[baseline]?.trials.length);
  const at = (extreme: Extreme): Inference =>
    infer(
      tried.map((result) => ({ result, stratum: stratumAt(result, baseline, extreme) })),
      standard,
      extreme,
    );
  const seen = pairs.length > 0 ? infer(pairs, standard, 'best') : NOT_COMPARED;
  const isOpen = tried.some(({ arms }) => [arms.with, arms[baseline]].some((arm) => arm?.trials.some(isUnknown)));
  const inference = isOpen && pairs.length > 0 ? whatStands(seen, at('worst'), at('best')) : seen;
  return {
    ...inference,
    confidence: tidy(1 - standard.alpha),
    paired: pairs.length,
    shared: pairs.filter(({ stratum }) => !stratum).length,
    complete: pairs.length === cases.length && pairs.every(({ complete }) => complete) && inference.verdict !== null,
    score: perTrial(pairs, 'score'),
    cost_usd: perTrial(pairs, 'cost_usd'),
    cold_cost_usd: perTrial(pairs, 'cold_cost_usd'),
    tokens: perTrial(pairs, 'tokens'),
    duration_ms: perTrial(pairs, 'duration_ms'),
  };
}

/**
 * What can be said whatever the unknown trials would have scored. Raising a treated score, or lowering a control's,
 * can only move a permutation test one way, so a verdict that stands at both extremes stands between them.
 */
function whatStands(seen: Inference, worst: Inference, best: Inference): Inference {
  if (worst.verdict === 'unchanged') return worst;
  const range: Interval = [worst.delta ?? -1, best.delta ?? 1];
  const min_delta = worst.min_delta === best.min_delta ? worst.min_delta : 'straddled';
  if (worst.verdict !== best.verdict) return { ...NOT_COMPARED, range, min_delta };
  const weaker = (worst.p_value ?? 1) > (best.p_value ?? 1) ? worst : best;
  const tasks = weaker.tasks && {
    ...weaker.tasks,
    delta: seen.tasks?.delta ?? 0,
    interval: spanning(worst.tasks?.interval, best.tasks?.interval),
    verdict: worst.tasks?.verdict === best.tasks?.verdict ? weaker.tasks.verdict : ('inconclusive' as const),
  };
  const interval = spanning(worst.interval, best.interval);
  return { ...weaker, delta: seen.delta, range, interval, min_delta, tasks, runs_needed: seen.runs_needed };
}

function spanning(worst: Interval | null | undefined, best: Interval | null | undefined): Interval {
  const ends = [worst ?? [], best ?? []].flat();
  return [Math.min(...ends), Math.max(...ends)];
}

function infer(samples: Sample[], { alpha, minDelta, decide }: Standard, extreme: Extreme): Inference {
  const strata = samples.flatMap(({ stratum }): Stratum[] =>
    stratum ? [{ ...stratum, weight: stratum.weight / samples.length }] : [],
  );
  if (strata.length === 0) {
    const held = minDelta === null ? null : minDelta > 0 ? 'below' : 'met';
    return { ...NOT_COMPARED, delta: 0, verdict: 'unchanged', min_delta: held };
  }
  const { delta, interval, p, sign } = fixedDifference(strata, alpha, decide && ((own) => decide(own, extreme)));
  const held = minDelta === null ? null : against(minDelta, interval, sign);
  // Staging has followed any lean already.
  const open = held ? held === 'straddled' : sign === 0 && !decide;
  const sizes = strata.map(({ treated, control }): [number, number] => [treated.length, control.length]);
  return {
    delta,
    interval,
    verdict: verdictOf(sign),
    p_value: p,
    too_few_trials: !decide && !canDecide(sizes, alpha),
    runs_needed: open ? trialsToSettle(strata, delta, minDelta, alpha) : null,
    min_delta: held,
    tasks: onTasks(samples, sign, alpha),
  };
}

function verdictOf(sign: Difference['sign']): ComparisonVerdict {
  if (sign === 0) return 'inconclusive';
  return sign > 0 ? 'better' : 'worse';
}

/** An interval may end at exactly 0, and then the test says on which side 0 is. */
function against(minDelta: number, [low, high]: Interval, sign: Difference['sign']): Estimate['min_delta'] {
  if (low > minDelta || (sign > 0 && minDelta <= 0)) return 'met';
  return high < minDelta || (sign < 0 && minDelta >= 0) ? 'below' : 'straddled';
}

function onTasks(samples: Sample[], signOnCases: Difference['sign'], alpha: number): Tasks {
  const tasks = byTask(samples);
  const gaps = tasks.map((each) => average(each.map(({ stratum }) => (stratum ? stratum.weight * gapOf(stratum) : 0))));
  const { delta, interval, p, sign } = sampledDifference(gaps, alpha);
  // What is not shown for these cases is not claimed for others.
  const shown = sign === signOnCases ? sign : 0;
  return {
    n: gaps.length,
    delta,
    interval: shown === 0 ? [Math.min(0, interval[0]), Math.max(0, interval[1])] : interval,
    p_value: p,
    verdict: verdictOf(shown),
    cases_needed: shown === 0 ? unitsToSettle(gaps, alpha) : null,
  };
}

/** Each case counts once, however many trials it has. One unknown figure makes the mean unknown. */
function perTrial(pairs: Pair[], field: 'score' | 'cost_usd' | 'cold_cost_usd' | 'tokens' | 'duration_ms'): BothArms {
  const meanOf = (arms: TrialResult[][]): number | null =>
    arms.some((trials) => trials.some((trial) => typeof trial[field] !== 'number'))
      ? null
      : mean(arms.map((trials) => average(known(trials.map((trial) => trial[field])))));
  return { with: meanOf(pairs.map((pair) => pair.with)), baseline: meanOf(pairs.map((pair) => pair.baseline)) };
}
