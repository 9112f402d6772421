// Random changes to a plugin, its suite and its settings. After each, every reused trial is also run afresh.
// Usage: npm run bench -- edits [--plugins N] [--rounds N] [--seed N] [--verbose]
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { sum } from '../../lib/stats/summary.ts';
import { type Round, scenarios, tryChanges } from './agrees-with-fresh.ts';
import { NARROW, WIDE } from './changing-plugin.ts';
import type { Benchmark } from './main.ts';
import { printTable } from './measure.ts';

export const benchmark: Benchmark = async (folder, args) => {
  const count = (value: string) => ({ type: 'string', default: value }) as const;
  const { values } = parseArgs({
    args,
    options: { plugins: count('8'), rounds: count('5'), seed: count('1'), verbose: { type: 'boolean' } },
  });
  const sample = fc.sample(scenarios(Number(values.rounds)), {
    seed: Number(values.seed),
    numRuns: Number(values.plugins),
  });
  const rounds: Round[] = [];
  for (const [index, scenario] of sample.entries()) {
    const made = await tryChanges(scenario, join(folder, `${index}`));
    console.error(`${scenario.host}, code: ${scenario.code}, recorder: ${scenario.recorder}`);
    for (const round of made) if (values.verbose || round.stale.length > 0) console.error(JSON.stringify(round));
    rounds.push(...made);
  }
  const total = (list: (round: Round) => string[]): string => String(sum(rounds.map((each) => list(each).length)));
  const kinds = new Set(rounds.flatMap(({ changes }) => changes)).size;
  console.log(
    `${total(({ changes }) => changes)} changes, of ${kinds} of the ${Object.keys({ ...NARROW, ...WIDE }).length} kinds.\n`,
  );
  printTable(
    ['After a change', 'Trials', 'Of which'],
    [
      ['Reused', total(({ reused }) => reused), `${total(({ stale }) => stale)} disagreed with --fresh`],
      ['Paid for again', total(({ paid }) => Object.keys(paid)), `${total(({ needless }) => needless)} went as before`],
    ],
  );
  assert.equal(
    total(({ stale }) => stale),
    '0',
  );
};
