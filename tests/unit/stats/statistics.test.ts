import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { fixedDifference, pairedInterval } from '../../../lib/stats/difference.ts';
import { lookSizes } from '../../../lib/stats/looks.ts';
import { criticalZ } from '../../../lib/stats/normal.ts';
import { permutationTest } from '../../../lib/stats/permutation.ts';
import { detectableDifference } from '../../../lib/stats/power.ts';
import { clopperPearson, passPowerK } from '../../../lib/stats/proportion.ts';
import { average, sum } from '../../../lib/stats/summary.ts';
import { simulateCell } from '../../../scripts/simulate/cell.ts';
import { DROP, SCORES, WORLDS } from '../../../scripts/simulate/worlds.ts';

const near = (actual, expected, within = 5e-5) =>
  [expected].flat().forEach((value, index) => {
    assert.ok(Math.abs([actual].flat()[index] - value) <= within, `${actual} is not ${expected}`);
  });
const outcomes = (passes, failures) => [...Array(passes).fill(1), ...Array(failures).fill(0)];
const table = (a, b, c, d) => [{ treated: outcomes(a, b), control: outcomes(c, d), weight: 1 }];

test('Clopper-Pearson intervals match Newcombe (1998), table II', () => {
  near(clopperPearson(81, 263), [0.2527, 0.3676]);
  near(clopperPearson(15, 148), [0.0578, 0.1617]);
  near(clopperPearson(0, 20), [0, 0.1684]);
  near(clopperPearson(1, 29), [0.0009, 0.1776]);
});

test("the test matches Fisher's tea tasting, and his count for Darwin's maize", () => {
  near(permutationTest(table(4, 0, 0, 4)).above, 1 / 70, 1e-12);
  near(permutationTest(table(3, 1, 1, 3)).above, 17 / 70, 1e-12);
  // The Design of Experiments, section 21: 863 of the 32,768 ways. These values need a finer grid, and are rounded.
  const maize = [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48];
  near(permutationTest(maize.map((gap) => ({ treated: [gap], control: [0], weight: 1 }))).above, 863 / 32_768, 0.001);
});

test("unequal and large samples match SciPy's fisher_exact", () => {
  near(permutationTest(table(1, 9, 11, 3)).below, 0.001379728, 1e-9);
  near(permutationTest(table(300, 200, 270, 230)).above, 0.031958, 1e-4);
});

test('the paired interval is that of Bonett and Price (2012), and z is the normal quantile', () => {
  near(criticalZ(0.05), 1.959964, 1e-6);
  // Fagerland, Lydersen and Laake (2014), the airway data: 21 pairs, of which 1 went one way and 7 the other.
  near(pairedInterval([1, ...Array(7).fill(-1), ...Array(13).fill(0)], 0.05), [-0.508, -0.013], 5e-4);
});

test('pass^k is C(passes, k) / C(trials, k)', () => {
  near([passPowerK(4, 5, 3), passPowerK(3, 3, 3), passPowerK(2, 5, 3), passPowerK(1, 4, 1)], [0.4, 1, 0, 0.25], 1e-12);
});

const strataOf = (score, most) => {
  const sample = fc.array(score, { minLength: 1, maxLength: most });
  return fc
    .array(fc.record({ treated: sample, control: sample }), { minLength: 1, maxLength: most })
    .map((strata) => strata.map((each) => ({ ...each, weight: 1 / strata.length })));
};

/** The weighted difference under every way of dealing a stratum's values to its arms. */
function everyDeal({ treated, control, weight }) {
  const all = [...treated, ...control];
  const picked = (mask, bit) => all.filter((_, index) => ((mask >> index) & 1) === bit);
  return Array.from({ length: 2 ** all.length }, (_, mask) => mask)
    .filter((mask) => picked(mask, 1).length === treated.length)
    .map((mask) => weight * (average(picked(mask, 1)) - average(picked(mask, 0))));
}

test('the counted distribution is the one that trying every deal gives', () => {
  const agrees = (strata) => {
    const seen = sum(strata.map((each) => everyDeal(each)[0]));
    const all = strata.map(everyDeal).reduce((sums, next) => sums.flatMap((a) => next.map((b) => a + b)));
    near(permutationTest(strata).above, all.filter((each) => each >= seen - 1e-9).length / all.length, 1e-9);
  };
  fc.assert(fc.property(strataOf(fc.constantFrom(0, 0.5, 1), 3), agrees), { seed: 1, numRuns: 150 });
});

test('an interval holds its estimate, has width, agrees with the test, and mirrors when the arms swap', () => {
  const score = fc.oneof(
    fc.constantFrom(0, 1),
    fc.integer({ min: 0, max: 100 }).map((each) => each / 100),
  );
  const holds = (strata) => {
    const { delta, interval, sign } = fixedDifference(strata, 0.05);
    const [low, high] = interval;
    assert.ok(-1 <= low && low <= delta && delta <= high && high <= 1 && low < high, `${delta} in ${interval}`);
    assert.ok(sign === 0 ? low <= 0 && high >= 0 : sign * low >= 0 && sign * high >= 0);
    const swapped = fixedDifference(
      strata.map((each) => ({ ...each, treated: each.control, control: each.treated })),
      0.05,
    );
    near([swapped.delta, ...swapped.interval, swapped.sign], [-delta, -high, -low, -sign], 1e-9);
  };
  fc.assert(fc.property(strataOf(score, 6), holds), { seed: 2, numRuns: 300 });
});

test('the difference that a plan says it can detect is found about four times in five', () => {
  const gap = detectableDifference(Array(10).fill(3), 0.05);
  const world = [{ old: 0.5 + gap / 2, now: 0.5 - gap / 2 }];
  const { worse } = simulateCell({ world, scores: 'binary', cases: 10, runs: 3 }, 400, 3);
  assert.ok(worse > 0.75 && worse < 0.92, String(worse));
  assert.equal(detectableDifference([3], 0.05), null);
});

test('looks thin out, and end at the limit', () => {
  assert.deepEqual([lookSizes(3, 10), lookSizes(1, 4), lookSizes(5, 5)], [[3, 4, 6, 8, 10], [1, 3, 4], [5]]);
});

test('a slice of the simulation holds the error rate, the coverage and the power', () => {
  for (const scores of SCORES) {
    const self = { world: WORLDS['no change, rates 0.1 to 0.95'], scores, cases: 5, runs: 3, maxRuns: 10 };
    assert.ok(simulateCell(self, 200, 4).called <= 0.05);
    const gain = { world: WORLDS['a large gain, from 0.1-0.3 to 0.95'], scores, cases: 5, runs: 3 };
    const { coversCase, coversDelta, coversTasks } = simulateCell(gain, 400, 5);
    assert.ok(Math.min(coversCase, coversDelta, coversTasks) >= 0.93);
  }
  const { worse, trials } = simulateCell({ world: DROP, scores: 'binary', cases: 10, runs: 3, maxRuns: 10 }, 300, 6);
  assert.ok(worse >= 0.97 && trials <= 5, `${worse} at ${trials}`);
});
