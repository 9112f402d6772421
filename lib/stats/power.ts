import { effectiveSize, samplingVariance, tailLevel, weightOf } from './difference.ts';
import { criticalZ } from './normal.ts';
import type { Stratum } from './permutation.ts';
import { average, variance } from './summary.ts';

/** The z for a chance of four in five of finding what is there. */
const POWER_Z = criticalZ(0.4);
const MOST_TRIALS = 100;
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

/** The trials in each arm of each stratum at which a difference of `distance` would show; null if beyond reason. */
export function trialsToSettle(strata: Stratum[], distance: number, alpha: number): number | null {
  const now = average(strata.map(({ treated, control }) => Math.min(treated.length, control.length)));
  const perTrial = samplingVariance(strata) * now;
  const z = criticalZ(2 * tailLevel(alpha)) + POWER_Z;
  const total = weightOf(strata);
  for (let trials = Math.floor(now) + 1; trials <= MOST_TRIALS; trials++) {
    const margin = z * total * Math.sqrt(perTrial / trials + 2 / (strata.length * trials + 2) ** 2);
    const sizes = (): [number, number][] => strata.map(() => [trials, trials]);
    if (margin < distance && canDecide(sizes(), alpha)) return trials;
  }
  return null;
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
