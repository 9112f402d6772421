import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Budget } from '../../../lib/engine/budget.ts';
import { StopPolicy } from '../../../lib/engine/stop-policy.ts';
import { Throttle } from '../../../lib/engine/throttle.ts';

test('concurrency halves once for a burst of rate limits, and grows back', () => {
  const throttle = new Throttle(32);
  for (const nowMs of [0, 10, 20]) throttle.slowDown(nowMs);
  throttle.succeeded(30);
  assert.equal(throttle.concurrency, 16);
  for (let count = 0; count < 40; count++) throttle.succeeded(5000);
  assert.equal(throttle.concurrency, 32);
});

test('work that costs what was expected never passes the limit, and stops only when the next would', async () => {
  const property = fc.asyncProperty(
    fc.scheduler(),
    fc.array(fc.integer({ min: 1, max: 9 }), { maxLength: 12 }),
    fc.nat(40),
    async (scheduler, costs, limit) => {
      const policy = new StopPolicy();
      const budget = new Budget(limit, policy);
      const work = costs.map(async (usd) => {
        const release = await budget.reserve(() => ({ usd, basis: 'measured' }));
        if (!release) return usd;
        await scheduler.schedule(Promise.resolve());
        budget.pay(usd, 0);
        release();
        return null;
      });
      const refused = (await scheduler.waitFor(Promise.all(work))).filter(Boolean);
      assert.ok(budget.spentUsd <= limit && refused.every((usd) => budget.spentUsd + usd > limit));
      assert.equal(policy.stop !== null, refused.length > 0);
    },
  );
  await fc.assert(property, { seed: 6 });
});
