import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulateTrims, TRIM_ROWS } from '../../../scripts/simulate/trim-section.ts';

test('on the simulated skill, trim meets its targets', async () => {
  const [[, draw, target]] = TRIM_ROWS;
  const figures = await simulateTrims(draw, 100, 1);
  assert.ok(target(figures), JSON.stringify(figures));
});
