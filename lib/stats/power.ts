import { effectiveSize, samplingVariance, tailLevel, weightOf } from './difference.ts';
import { criticalZ } from './normal.ts';
import type { Stratum } from './permutation.ts';
import { average, variance } from './summary.ts';

/** The z for a chance of four in five of finding what is there. */
const POWER_Z = criticalZ(0.4);
/** Advice keeps to round numbers, since it is no more exact than that. */
const ROUND_SIZES = [2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100];
/** A smaller step would seldom settle what the last one left open. */
const LEAST_GROWTH = 1.5;
/**
 * A few trials often all agree, and show a larger gap than there is. Advice that trusted them would be too low, and
 * would rise at each run. So what was seen is pooled with some imagined trials of a usual spread and a usual gap.
 */
const USUAL = { variance: 0.3, varianceTrials: 1, gap: 0.35, gapTrials: 2 };
const MOST_UNITS = 500;

/** Whether even a clean sweep could be told from chance. Each pair is the sizes of one stratum's samples. */
export function canDecide(sizes: [number, number][], alpha: number): boolean {
  let chance = 1;
  for (const [treated, control] of sizes) {
    for (let drawn = 1; drawn <= treated; drawn++) chance *= drawn / (control + drawn);
  }
  return chance <= tailLevel(alpha);
}

/**
 * The smallest difference that strata with so many trials in each arm would find four times in five, where scores are
 * at their noisiest: pass or fail, at even odds. Null if they could find none.
 */
export function detectableDifference(trials: number[], alpha: number): number | null {
  const sizes = trials.map((size): [number, number] => [size, size]);
  if (!canDecide(sizes, alpha)) return null;
  const size = effectiveSize(trials.map((each) => ({ size: each, weight: 1 })));
  return Math.min(1, (criticalZ(2 * tailLevel(alpha)) + POWER_Z) * Math.sqrt(0.5 / size) + 1 / size);
}

/**
 * The trials in each arm of each stratum at which the difference `delta` would be told from `bar`, or with no bar from
 * none at all. Null if that is beyond reason.
 */
export function trialsToSettle(strata: Stratum[], delta: number, bar: number | null, alpha: number): number | null {
  const now = average(strata.map(({ treated, control }) => Math.min(treated.length, control.length)));
  const [seen, total] = [now * strata.length, weightOf(strata)];
  const freedom = now > 1 ? seen - strata.length : strata.length - 1;
  const spread = pooled(samplingVariance(strata) * seen, freedom, USUAL.variance, USUAL.varianceTrials);
  const gap = Math.abs(delta - (bar ?? 0)) / total;
  // Where next to no gap was seen, none is imagined.
  const distance = bar === null ? Math.min(2 * gap, pooled(gap, seen, USUAL.gap, USUAL.gapTrials)) : gap;
  const z = criticalZ(2 * tailLevel(alpha)) + POWER_Z;
  const settles = (trials: number): boolean => {
    const all = strata.length * trials;
    const sizes = strata.map((): [number, number] => [trials, trials]);
    return z * Math.sqrt(spread / all + 2 / (all + 2) ** 2) < distance && canDecide(sizes, alpha);
  };
  return ROUND_SIZES.find((trials) => trials >= LEAST_GROWTH * now && settles(trials)) ?? null;
}

function pooled(seen: number, seenWeight: number, usual: number, usualWeight: number): number {
  return (seen * seenWeight + usual * usualWeight) / (seenWeight + usualWeight);
}

/** How many differences with the mean and spread of these would exclude 0; null if beyond reason. */
export function unitsToSettle(gaps: number[], alpha: number): number | null {
  const [centre, spread, z] = [average(gaps), variance(gaps), criticalZ(alpha)];
  for (let units = gaps.length + 1; units <= MOST_UNITS; units++) {
    const total = units * centre;
    const squares = (units - 1) * spread + units * centre ** 2 + 2 - total ** 2 / (units + 2);
    if (0.5 ** units <= tailLevel(alpha) && Math.abs(total) > z * Math.sqrt(squares)) return units;
  }
  return null;
}
