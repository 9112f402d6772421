import { normalCdf } from './normal.ts';
import { average, sum, variance } from './summary.ts';

/** Two samples, neither empty, that would be exchangeable if the treatment did nothing. */
export interface Stratum {
  treated: number[];
  control: number[];
  /** What the difference of its two means is multiplied by in the overall difference. */
  weight: number;
}

/** The chance of a difference at least as high, and at least as low, as the one seen. */
export interface Tails {
  above: number;
  below: number;
}

/** Values as whole steps; the first `taken` are the treated ones. */
interface Urn {
  steps: number[];
  taken: number;
}

const FINEST_GRID = 60;
/** In additions. A distribution that needs more has so many points that the normal curve fits it. */
const MOST_WORK = 3e6;

/**
 * The permutation test within strata, for the weighted sum of differences in means. The distribution is counted, not
 * sampled, so the answer needs no seed. For one stratum of passes and failures this is Fisher's exact test.
 */
export function permutationTest(strata: Stratum[]): Tails {
  const urns = onGrid(strata);
  const seen = sum(urns.map(({ steps, taken }) => sum(steps.slice(0, taken))));
  if (workFor(urns) > MOST_WORK) return normalTails(urns, seen);
  const chances = urns.map(drawnSums).reduce(convolve, Float64Array.of(1));
  const mass = (part: Float64Array): number => Math.min(1, sum([...part]));
  return { above: mass(chances.subarray(seen)), below: mass(chances.subarray(0, seen + 1)) };
}

/** Uses the coarsest grid that loses nothing, or else rounds. Rounding is blind to the arm, so the test stays exact. */
function onGrid(strata: Stratum[]): Urn[] {
  const varying = strata
    .map(({ treated, control, weight }) => {
      const all = [...treated, ...control];
      const least = Math.min(...all);
      const scale = weight * (1 / treated.length + 1 / control.length);
      return { values: all.map((value) => (value - least) * scale), taken: treated.length };
    })
    .filter(({ values }) => values.some((value) => value > 1e-12));
  const widest = Math.max(...varying.map(({ values }) => Math.max(...values)));
  const isWhole = (value: number): boolean => Math.abs(value - Math.round(value)) < 1e-6;
  const fits = (grid: number): boolean =>
    varying.every(({ values }) => values.every((value) => isWhole((value / widest) * grid)));
  let grid = 1;
  while (grid < FINEST_GRID && !fits(grid)) grid++;
  return varying.map(({ values, taken }) => ({
    steps: values.map((value) => Math.round((value / widest) * grid)),
    taken,
  }));
}

function highestSum({ steps, taken }: Urn): number {
  return sum(steps.toSorted((a, b) => b - a).slice(0, taken));
}

function workFor(urns: Urn[]): number {
  let [work, reach] = [0, 0];
  for (const urn of urns) {
    const width = highestSum(urn) + 1;
    work += width * (urn.steps.length * urn.taken + reach);
    reach += width;
  }
  return work;
}

/** The distribution of the sum of `taken` values drawn without replacement. */
function drawnSums(urn: Urn): Float64Array {
  const width = highestSum(urn) + 1;
  // Row k counts the ways in which k of the values so far make each sum.
  const ways = new Float64Array((urn.taken + 1) * width);
  ways[0] = 1;
  for (const step of urn.steps) {
    for (let row = urn.taken * width; row > 0; row -= width) {
      for (let at = row + step; at < row + width; at++) ways[at] = (ways[at] ?? 0) + (ways[at - width - step] ?? 0);
    }
  }
  const last = ways.subarray(urn.taken * width);
  const total = last.reduce((all, count) => all + count, 0);
  return last.map((count) => count / total);
}

function convolve(first: Float64Array, second: Float64Array): Float64Array {
  const result = new Float64Array(first.length + second.length - 1);
  for (let shift = 0; shift < second.length; shift++) {
    const chance = second[shift] ?? 0;
    if (chance === 0) continue;
    for (let at = 0; at < first.length; at++)
      result[at + shift] = (result[at + shift] ?? 0) + chance * (first[at] ?? 0);
  }
  return result;
}

/** With the distribution's exact mean and variance, and a correction for continuity. */
function normalTails(urns: Urn[], seen: number): Tails {
  const centre = sum(urns.map(({ steps, taken }) => taken * average(steps)));
  const deviation = Math.sqrt(
    sum(urns.map(({ steps, taken }) => taken * (1 - taken / steps.length) * variance(steps))),
  );
  return { above: normalCdf((centre - seen + 0.5) / deviation), below: normalCdf((seen - centre + 0.5) / deviation) };
}
