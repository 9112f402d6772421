import assert from 'node:assert/strict';
import { test } from 'node:test';
import { trialsToSettle } from '../../../lib/stats/power.ts';
import { median } from '../../../lib/stats/summary.ts';
import { followAdvice } from '../../../scripts/simulate/advice.ts';

test('the advice on trials settles a large gain at once, at under twice the trials that it takes', () => {
  const runs = followAdvice({ task: { old: 0.2, now: 0.95 }, scores: 'binary', cases: 1, runs: 1 }, 60, 1);
  const advised = runs.filter(({ advice }) => advice.length > 0);
  const atOnce = advised.filter(({ advice, settled }) => settled && advice.length === 1);
  const ratio = median(advised.map(({ advice, truth }) => advice[0] / truth));
  assert.ok(advised.length >= 40 && atOnce.length >= 0.8 * advised.length, `${atOnce.length} of ${advised.length}`);
  assert.ok(ratio >= 1 && ratio < 2, String(ratio));
});

test('no number of trials is advised where no difference was seen, unless a bar is to be cleared', () => {
  const level = [0, 1, 2].map(() => ({ treated: [1, 1, 1], control: [1, 1, 1], weight: 1 / 3 }));
  assert.equal(trialsToSettle(level, 0, null, 0.05), null);
  assert.ok(trialsToSettle(level, 0, -0.2, 0.05) > 3);
});
