// Usage: npm run simulate:fixed [-- repeats]   Puts made-up scores, whose truth is known, through the comparison with no plugin.
import { type Cell, type Rates, simulateCell } from './cell.ts';
import { DROP, SCORES, WORLDS } from './worlds.ts';

const CASES = [1, 2, 3, 5, 10, 30];
const RUNS = [1, 2, 3, 5, 10];
/** A cell too near its target to call is simulated afresh this many times over, and that figure stands. */
const CLOSER_LOOK = 8;

interface Target {
  title: string;
  rate: keyof Rates;
  bound: number;
  side: 'at most' | 'at least';
}

type Named = Cell & { name: string };

const repeats = Number(process.argv[2] ?? 1000);
if (!Number.isInteger(repeats) || repeats < 1) {
  console.error('Give the number of runs to simulate in each cell, such as 1000.');
  process.exit(3);
}

const measured = new Map<string, Rates>();

function ratesOf(cell: Named, times: number): Rates {
  const key = `${describe(cell)} ${times}`;
  const seed = [...key].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 0);
  const rates = measured.get(key) ?? simulateCell(cell, times, seed);
  measured.set(key, rates);
  return rates;
}

function describe({ name, scores, cases, runs, maxRuns, skills }: Named): string {
  return `${name}; ${scores}; ${cases} cases${skills ? ` in ${skills} skills` : ''}; ${runs}${maxRuns ? ` to ${maxRuns}` : ''} trials`;
}

/** Prints the cell that does worst. */
function check(cells: Named[], { title, rate, bound, side }: Target): void {
  const room = (value: number): number => (side === 'at most' ? bound - value : value - bound);
  const noise = rate === 'trials' ? 0 : Math.sqrt((bound * (1 - bound)) / repeats);
  const results = cells.map((cell) => {
    const times = cells.length === 1 || room(ratesOf(cell, repeats)[rate]) < noise ? repeats * CLOSER_LOOK : repeats;
    return { cell, times, value: ratesOf(cell, times)[rate] };
  });
  const { cell, times, value } = results.reduce((worst, each) => (room(each.value) < room(worst.value) ? each : worst));
  const show = (figure: number): string => (rate === 'trials' ? figure.toFixed(2) : `${(figure * 100).toFixed(1)}%`);
  if (room(value) < 0) process.exitCode = 1;
  console.log(`${room(value) < 0 ? 'MISSED' : 'met   '}  ${title}: ${show(value)} (${side} ${show(bound)})`);
  console.log(`        ${cells.length > 1 ? `worst of ${cells.length} cells: ` : ''}${describe(cell)}; ${times} runs`);
}

function cellsOf(shapes: Omit<Cell, 'world' | 'scores'>[]): Named[] {
  return Object.entries(WORLDS).flatMap(([name, world]) =>
    SCORES.flatMap((scores) => shapes.map((shape) => ({ name, world, scores, ...shape }))),
  );
}

const unchanged = (cells: Named[]): Named[] => cells.filter(({ world }) => world.every(({ old, now }) => old === now));
const falseAlarms = (title: string): Target => ({ title, rate: 'called', bound: 0.05, side: 'at most' });
const coverage = (title: string, rate: keyof Rates): Target => ({ title, rate, bound: 0.93, side: 'at least' });

const fixed = cellsOf(CASES.flatMap((cases) => RUNS.map((runs) => ({ cases, runs }))));
const inRounds = cellsOf([1, 3, 10, 30].map((cases) => ({ cases, runs: cases === 3 ? 1 : 3, maxRuns: 10 })));
const severalSkills = cellsOf([2, 5].map((skills) => ({ cases: 10, runs: 5, skills })));
const drop: Named = { name: 'a drop from 0.9 to 0.6', world: DROP, scores: 'binary', cases: 10, runs: 5 };

check(unchanged(fixed), falseAlarms('A version is called better or worse than itself'));
check(unchanged(inRounds), falseAlarms('The same, with --max-runs 10'));
check(unchanged(severalSkills), falseAlarms('The same, in the whole or in any of several skills'));
check(fixed, coverage("A case's interval covers its true score", 'coversCase'));
check(fixed, coverage('The interval on these cases covers the true Δ', 'coversDelta'));
check(inRounds, coverage('The same, with --max-runs 10', 'coversDelta'));
check(fixed, coverage('The interval on tasks like these covers the true Δ', 'coversTasks'));
// The default number of trials is too few to promise much, so its bound only guards against a loss of power.
check([{ ...drop, runs: 3 }], {
  title: 'The drop is caught with three trials',
  rate: 'worse',
  bound: 0.6,
  side: 'at least',
});
check([drop], { title: 'The drop is caught with five trials', rate: 'worse', bound: 0.9, side: 'at least' });
for (const runs of [1, 3]) {
  const growing = [{ ...drop, runs, maxRuns: 10 }];
  check(growing, { title: 'The drop is caught with --max-runs 10', rate: 'worse', bound: 0.97, side: 'at least' });
  check(growing, { title: 'Trials that this takes, per case and arm', rate: 'trials', bound: 5, side: 'at most' });
}
