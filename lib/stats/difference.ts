import { criticalZ } from './normal.ts';
import { permutationTest, type Stratum, type Tails } from './permutation.ts';
import { average, sum, tidy, variance } from './summary.ts';

type Range = [number, number];

/** A difference between scores that lie from 0 to 1. */
export interface Difference {
  delta: number;
  interval: Range;
  /** Two-sided. */
  p: number;
  /** 0 where chance could explain it. */
  sign: 1 | 0 | -1;
}

export function gapOf({ treated, control }: Stratum): number {
  return average(treated) - average(control);
}

export function weightOf(strata: Stratum[]): number {
  return sum(strata.map(({ weight }) => weight));
}

/** The size of the plain sample whose mean would be as precise as the weighted mean of samples of these sizes. */
export function effectiveSize(samples: { size: number; weight: number }[]): number {
  return sum(samples.map(({ weight }) => weight)) ** 2 / sum(samples.map(({ size, weight }) => weight ** 2 / size));
}

/**
 * The variance of the weighted mean difference. A single value shows no variance of its own, so there the spread
 * between the strata stands in, which can only overstate it.
 */
export function samplingVariance(strata: Stratum[]): number {
  const between = variance(strata.map(gapOf));
  const parts = strata.map(({ treated, control, weight }) => {
    const within = variance(treated) / treated.length + variance(control) / control.length;
    return weight ** 2 * (Math.min(treated.length, control.length) > 1 ? within : Math.max(within, between));
  });
  return sum(parts) / weightOf(strata) ** 2;
}

/**
 * Agresti and Caffo's remedy, carried over to strata: each arm gets one imagined 0 and one imagined 1. They stand for
 * the outcomes too rare to have been seen, so that samples which all agree still leave doubt.
 */
function stratifiedInterval(strata: Stratum[], alpha: number): Range {
  const total = weightOf(strata);
  const padded = (arm: 'treated' | 'control'): { centre: number; size: number; kept: number } => {
    const size = effectiveSize(strata.map((each) => ({ size: each[arm].length, weight: each.weight })));
    const score = sum(strata.map((each) => each.weight * average(each[arm]))) / total;
    return { centre: (size * score + 1) / (size + 2), size: size + 2, kept: size / (size + 2) };
  };
  const [treated, control] = [padded('treated'), padded('control')];
  const seen = samplingVariance(strata) * Math.max(treated.kept, control.kept) ** 2;
  const margin = criticalZ(alpha) * Math.sqrt(seen + treated.size ** -2 + control.size ** -2);
  const [low, high] = around(treated.centre - control.centre, margin);
  return [low * total, high * total];
}

/** For differences from -1 to 1, with one imagined at each end. On passes and failures it is Bonett and Price's. */
export function pairedInterval(gaps: number[], alpha: number): Range {
  const padded = [...gaps, -1, 1];
  const size = padded.length;
  return around(average(padded), (criticalZ(alpha) * Math.sqrt(variance(padded) * (size - 1))) / size);
}

function around(centre: number, margin: number): Range {
  return [Math.max(-1, centre - margin), Math.min(1, centre + margin)];
}

/**
 * The chance in one tail at which a test decides. It keeps a fifth of the error rate in hand, so that the stated rate
 * is a ceiling even where the normal curve stands in for the count.
 */
export function tailLevel(alpha: number): number {
  return (0.8 * alpha) / 2;
}

function signOf({ above, below }: Tails, alpha: number): Difference['sign'] {
  if (above <= tailLevel(alpha)) return 1;
  return below <= tailLevel(alpha) ? -1 : 0;
}

/** Moves an end of the interval to 0 where it would otherwise contradict the test. */
function concluded(delta: number, [low, high]: Range, tails: Tails, sign: Difference['sign']): Difference {
  return {
    delta: tidy(delta),
    interval: [
      tidy(sign > 0 ? Math.max(0, low) : Math.min(0, low)),
      tidy(sign < 0 ? Math.min(0, high) : Math.max(0, high)),
    ],
    p: Math.min(1, 2 * Math.min(tails.above, tails.below)),
    sign,
  };
}

/**
 * The difference in these very strata: they are fixed, and only the samples within them vary. `decide` has the last
 * word on its sign, where another test spends the error rate.
 */
export function fixedDifference(
  strata: Stratum[],
  alpha: number,
  decide = (own: Difference['sign']): Difference['sign'] => own,
): Difference {
  const tails = permutationTest(strata);
  const delta = sum(strata.map((each) => each.weight * gapOf(each)));
  const sign = decide(signOf(tails, alpha));
  return concluded(delta, stratifiedInterval(strata, alpha), tails, sign * delta > 0 ? sign : 0);
}

/**
 * The mean difference in the population from which these were drawn. The test flips their signs, and so assumes
 * symmetry; the interval allows for a rare large loss among small gains. A finding needs both.
 */
export function sampledDifference(gaps: number[], alpha: number): Difference {
  const tails = permutationTest(gaps.map((gap) => ({ treated: [gap], control: [0], weight: 1 })));
  const interval = pairedInterval(gaps, alpha);
  const excludesZero = interval[0] > 0 || interval[1] < 0;
  return concluded(average(gaps), interval, tails, excludesZero ? signOf(tails, alpha) : 0);
}
