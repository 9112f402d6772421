import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { Lanes } from '../../../lib/engine/lanes.ts';
import { Throttle } from '../../../lib/engine/throttle.ts';

/** Queues by repeat first, as the scheduler does. Gives the order of the starts, and the most that ran at once. */
async function schedule({ cases, repeats, workers, ms = () => 1 }) {
  const lanes = new Lanes(new Throttle(workers));
  const all = Array.from({ length: cases }, (_, index) => ({
    arms: [`${index}+`, `${index}-`].map((name) => ({ name })),
  }));
  const seen = { order: [], running: 0, most: 0 };
  const trial = async ({ name }) => {
    seen.most = Math.max(seen.most, ++seen.running);
    await sleep(ms(seen.order.push(name)));
    seen.running--;
    return name;
  };
  const queued = Array.from({ length: repeats }, () => all)
    .flat()
    .flatMap((each) =>
      each.arms.map(async (arm) => assert.equal(await lanes.run(each, arm, () => trial(arm)), arm.name)),
    );
  await Promise.all(queued);
  return seen;
}

test("a case's repeats follow one another, and its arms alternate", async () => {
  const { order } = await schedule({ cases: 2, repeats: 2, workers: 1 });
  assert.deepEqual(order, ['0+', '0-', '0+', '0-', '1+', '1-', '1+', '1-']);
});

test('every trial runs once, and as many at once as there are workers for', async () => {
  const [small, times] = [fc.integer({ min: 1, max: 4 }), fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1 })];
  await fc.assert(
    fc.asyncProperty(small, small, fc.integer({ min: 1, max: 9 }), times, async (cases, repeats, workers, delays) => {
      const { order, most } = await schedule({ cases, repeats, workers, ms: (n) => delays[n % delays.length] });
      assert.deepEqual([order.length, most], [2 * cases * repeats, Math.min(workers, 2 * cases * repeats)]);
    }),
    { seed: 1, numRuns: 25 },
  );
});
