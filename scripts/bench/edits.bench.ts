// Random edits to plugins whose hooks and scripts read their other files in roundabout ways.
// Usage: npm run bench -- edits [--plugins N] [--seed N]
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { sum } from '../../lib/stats/summary.ts';
import type { Benchmark } from './main.ts';
import { printTable } from './measure.ts';
import { type Outcome, scenarios, tryEdits } from './roundabout.ts';

const ROUNDS = 3;

export const benchmark: Benchmark = async (folder, args) => {
  const { values } = parseArgs({ args, options: { plugins: { type: 'string' }, seed: { type: 'string' } } });
  const sample = fc.sample(scenarios(ROUNDS), {
    seed: Number(values.seed ?? 1),
    numRuns: Number(values.plugins ?? 10),
  });
  const outcomes: Outcome[] = [];
  for (const [index, scenario] of sample.entries()) outcomes.push(await tryEdits(scenario, join(folder, `${index}`)));
  const total = (field: 'reused' | 'paid' | 'needless'): string => String(sum(outcomes.map((each) => each[field])));
  const stale = outcomes.flatMap((each) => each.stale);
  printTable(
    ['After an edit', 'Trials', 'Of which wrongly'],
    [
      ['Reused', total('reused'), String(stale.length)],
      ['Paid for again', total('paid'), total('needless')],
    ],
  );
  assert.deepEqual(stale, []);
};
