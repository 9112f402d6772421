// Usage: npm run simulate:improve [-- repeats]   How often `improve` is wrong, where the truth is known.
import { alike, type SearchCell, type SearchRates, simulateSearches } from './improve.ts';
import { SCORES, type Task } from './worlds.ts';

type Named = SearchCell & { name: string };

const repeats = Number(process.argv[2] ?? 200);
if (!Number.isInteger(repeats) || repeats < 1) {
  console.error('Give the number of searches to simulate in each cell, such as 1000.');
  process.exit(3);
}

function cellsOf(suites: [name: string, tasks: Task[]][], runs: number[]): Named[] {
  return suites.flatMap(([suite, tasks]) =>
    SCORES.flatMap((scores) =>
      runs.map((each) => ({ name: `${suite}; ${scores}; ${each} trials`, tasks, scores, runs: each })),
    ),
  );
}

const measured = new Map<Named, SearchRates>();

/** Prints the cell that does worst. With no bound, the figure is only reported. */
async function check(
  title: string,
  cells: Named[],
  rate: keyof SearchRates,
  worst: 'highest' | 'lowest',
  bound?: number,
) {
  for (const [index, cell] of cells.entries())
    if (!measured.has(cell)) measured.set(cell, await simulateSearches(cell, repeats, index));
  const results = cells
    .map((cell) => ({ cell, value: measured.get(cell)?.[rate] ?? 0 }))
    .sort((a, b) => a.value - b.value);
  const { cell, value = 0 } = results.at(worst === 'highest' ? -1 : 0) ?? {};
  const isMissed = bound !== undefined && value > bound;
  if (isMissed) process.exitCode = 1;
  const [mark, target] = bound === undefined ? ['', ''] : [isMissed ? 'MISSED' : 'met', ` (at most ${bound * 100}%)`];
  console.log(`${mark.padEnd(6)}  ${title}: ${(value * 100).toFixed(1)}%${target}`);
  console.log(`        worst of ${cells.length} cells: ${cell?.name}; ${repeats} searches`);
}

const useless = cellsOf(
  [1, 2, 4, 10].flatMap((cases) =>
    [0.2, 0.5, 0.7].map((rate): [string, Task[]] => [`${cases} cases at ${rate}`, alike(cases, rate)]),
  ),
  [1, 3, 5],
);
const fixed = alike(4, 0.1, 0.9);
const harmless = cellsOf(
  [1, 3, 10, 30].map((guards) => [`${guards} other cases at 0.9`, [...fixed, ...alike(guards, 0.9)]]),
  [1, 3, 5],
);
const harmful = (now: number): Named[] =>
  cellsOf([[`1 of 10 others falls from 1 to ${now}`, [...fixed, ...alike(9, 0.9), ...alike(1, 1, now)]]], [3]);

await check('An edit that does nothing is called better', useless, 'better', 'highest', 0.05);
await check('It is called inconclusive', useless, 'inconclusive', 'highest');
await check('A harmless edit is rejected for breaking a case', harmless, 'broke', 'highest', 0.1);
await check('An edit that stops a case from working is rejected', harmful(0), 'broke', 'lowest');
await check('One that halves its score is rejected', harmful(0.5), 'broke', 'lowest');
await check('A fix from 0.1 to 0.9 is called better', cellsOf([['4 failing cases', fixed]], [3]), 'better', 'lowest');
