import type { CaseResult, Interval, TrialResult } from '../model/case-result.ts';
import type { BothArms, ComparisonVerdict, Estimate, Tasks } from '../model/comparison.ts';
import { type Difference, fixedDifference, gapOf, sampledDifference } from '../stats/difference.ts';
import { canDecide, trialsToSettle, unitsToSettle } from '../stats/power.ts';
import { average, known, mean, tidy } from '../stats/summary.ts';
import type { Pair } from './pairs.ts';
import { byTask } from './tasks.ts';

export interface Standard {
  /** The error rate that this one estimate may spend. */
  alpha: number;
  minDelta: number | null;
}

type Inference = Pick<
  Estimate,
  'delta' | 'interval' | 'verdict' | 'p_value' | 'too_few_trials' | 'runs_needed' | 'min_delta' | 'tasks'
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

/** `pairs` are those of `cases` that were measured in both arms. */
export function estimateOf(cases: CaseResult[], pairs: Pair[], standard: Standard): Estimate {
  return {
    ...(pairs.length > 0 ? infer(pairs, standard) : NOT_COMPARED),
    confidence: tidy(1 - standard.alpha),
    paired: pairs.length,
    shared: pairs.filter(({ stratum }) => !stratum).length,
    complete: pairs.length === cases.length && pairs.every(({ complete }) => complete),
    score: perTrial(pairs, 'score'),
    cost_usd: perTrial(pairs, 'cost_usd'),
    tokens: perTrial(pairs, 'tokens'),
    duration_ms: perTrial(pairs, 'duration_ms'),
  };
}

function infer(pairs: Pair[], { alpha, minDelta }: Standard): Inference {
  const strata = pairs.flatMap(({ stratum }) => (stratum ? { ...stratum, weight: stratum.weight / pairs.length } : []));
  if (strata.length === 0) {
    const held = minDelta === null ? null : minDelta > 0 ? 'below' : 'met';
    return { ...NOT_COMPARED, delta: 0, verdict: 'unchanged', min_delta: held };
  }
  const { delta, interval, p, sign } = fixedDifference(strata, alpha);
  const held = minDelta === null ? null : against(minDelta, interval, sign);
  const open = held ? held === 'straddled' : sign === 0;
  const sizes = strata.map(({ treated, control }): [number, number] => [treated.length, control.length]);
  return {
    delta,
    interval,
    verdict: verdictOf(sign),
    p_value: p,
    too_few_trials: !canDecide(sizes, alpha),
    runs_needed: open ? trialsToSettle(strata, Math.abs(delta - (minDelta ?? 0)), alpha) : null,
    min_delta: held,
    tasks: onTasks(pairs, sign, alpha),
  };
}

export function verdictOf(sign: Difference['sign']): ComparisonVerdict {
  if (sign === 0) return 'inconclusive';
  return sign > 0 ? 'better' : 'worse';
}

/** An interval may end at exactly 0, and then the test says on which side 0 is. */
function against(minDelta: number, [low, high]: Interval, sign: Difference['sign']): Estimate['min_delta'] {
  if (low > minDelta || (sign > 0 && minDelta <= 0)) return 'met';
  return high < minDelta || (sign < 0 && minDelta >= 0) ? 'below' : 'straddled';
}

function onTasks(pairs: Pair[], signOnCases: Difference['sign'], alpha: number): Tasks {
  const tasks = byTask(pairs);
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
function perTrial(pairs: Pair[], field: 'score' | 'cost_usd' | 'tokens' | 'duration_ms'): BothArms {
  const meanOf = (arms: TrialResult[][]): number | null =>
    arms.some((trials) => trials.some((trial) => trial[field] === null))
      ? null
      : mean(arms.map((trials) => average(known(trials.map((trial) => trial[field])))));
  return { with: meanOf(pairs.map((pair) => pair.with)), baseline: meanOf(pairs.map((pair) => pair.baseline)) };
}
