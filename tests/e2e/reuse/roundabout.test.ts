import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { scenarios, tryEdits } from '../../../scripts/bench/roundabout.ts';
import { temporaryFolder } from '../../support/project.ts';

// `npm run bench -- edits` tries many more.
test('after random edits, no trial is reused whose hooks or scripts would have shown or written anything else', async () => {
  const [scenario] = fc.sample(scenarios(1), { seed: 352, numRuns: 1 });
  const { stale, needless, reused, paid } = await tryEdits(scenario, temporaryFolder());
  assert.deepEqual([stale, needless], [[], 0]);
  assert.ok(reused > 0 && paid > 0, `${reused} reused and ${paid} paid for`);
});
