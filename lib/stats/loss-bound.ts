import { criticalZ } from './normal.ts';
import type { Stratum } from './permutation.ts';
import { average, tidy, variance } from './summary.ts';

/**
 * How far the true mean of these samples, all of one size, may lie below the mean seen. It is Wilson's bound, carried
 * over to strata and to scores between 0 and 1: what has not been seen is taken to come as the rarest thing that could
 * bring it, a trial that scores 0.
 */
function roomBelow(samples: number[][], z: number): number {
  const means = samples.map(average);
  const squares = average(means.map((mean) => mean ** 2));
  const [mean, spread, k] = [average(means), average(samples.map(variance)), z ** 2 / samples.flat().length];
  // If a share r of the trials is as seen and the rest score 0, then mean²(1 − r)² = k(r·(squares + spread) − r²·squares).
  const [a, b] = [mean ** 2 + k * squares, 2 * mean ** 2 + k * (squares + spread)];
  return mean > 0 ? mean * (1 - (b - Math.sqrt(Math.max(0, b ** 2 - 4 * a * mean ** 2))) / (2 * a)) : 0;
}

/**
 * The largest fall from `control` to `treated` that the scores leave possible, wrong with a chance of about `tail`.
 * The two arms' bounds are joined as Newcombe does. An interval from the variance seen would be too narrow just where
 * this is needed, among scores near 1, which hardly vary.
 */
export function largestLoss(strata: Pick<Stratum, 'treated' | 'control'>[], tail: number): number {
  const z = criticalZ(2 * tail);
  const treated = strata.map((each) => each.treated);
  const missed = strata.map(({ control }) => control.map((score) => 1 - score));
  const seen = 1 - average(missed.map(average)) - average(treated.map(average));
  return tidy(seen + Math.hypot(roomBelow(treated, z), roomBelow(missed, z)));
}

/** The trials of each arm at which `largestLoss` is `loss` if all of them score 1. */
export function trialsToRuleOut(loss: number, tail: number): number {
  return (criticalZ(2 * tail) ** 2 * (1 - loss)) / loss;
}
