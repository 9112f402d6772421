import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { largestLoss, trialsToRuleOut } from '../../../lib/stats/loss-bound.ts';
import { average } from '../../../lib/stats/summary.ts';

const passing = (passes, trials) => Array.from({ length: trials }, (_, index) => Number(index < passes));

test("on passes and failures it is Newcombe's bound, or a little wider", () => {
  // Wilson's bound for 20 of 20 is 20 / (20 + 1.96²).
  assert.equal(largestLoss([{ treated: passing(20, 20), control: passing(20, 20) }], 0.025).toFixed(4), '0.1611');
  assert.equal(Math.round(trialsToRuleOut(0.1611, 0.025)), 20);
  // Newcombe's interval for 56/70 less 48/80 ends at 0.3339.
  const loss = largestLoss([{ treated: passing(48, 80), control: passing(56, 70) }], 0.025);
  assert.ok(loss >= 0.3339 && loss < 0.336, String(loss));
});

test('a true loss of 15 points is seldom ruled out, even from a perfect score', () => {
  const chance = (passes, trials, rate) =>
    Array.from({ length: passes }, (_, at) => (trials - at) / (at + 1)).reduce((a, b) => a * b, 1) *
    rate ** passes *
    (1 - rate) ** (trials - passes);
  for (const [before, trials] of [1, 0.95, 0.6].flatMap((rate) => [30, 40].map((size) => [rate, size]))) {
    let wrong = 0;
    for (let old = 0; old <= trials; old++)
      for (let now = 0; now <= trials; now++)
        if (largestLoss([{ treated: passing(now, trials), control: passing(old, trials) }], 0.018) < 0.15)
          wrong += chance(old, trials, before) * chance(now, trials, before - 0.15);
    assert.ok(wrong > 0 && wrong < 0.025, `${before}, ${trials}: ${wrong}`);
  }
});

test('it is never below the loss that was seen', () => {
  const scores = fc.array(fc.constantFrom(0, 0.25, 0.7, 1), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(fc.array(fc.record({ treated: scores, control: scores }), { minLength: 1 }), (strata) => {
      const seen = average(strata.map(({ treated, control }) => average(control) - average(treated)));
      assert.ok(largestLoss(strata, 0.02) >= seen - 1e-9);
    }),
    { seed: 1 },
  );
});
