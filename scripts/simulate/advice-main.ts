// Usage: npm run simulate:advice [-- repeats]   Follows the report's advice on trials, on scores whose truth is known.
import { median } from '../../lib/stats/summary.ts';
import { type Followed, followAdvice } from './advice.ts';
import { SCORES, type Task } from './worlds.ts';

const CHANGES: Task[] = [
  { old: 0.02, now: 0.98 },
  { old: 0.2, now: 0.95 },
  { old: 0.4, now: 0.9 },
  { old: 0.9, now: 0.6 },
  { old: 0.6, now: 0.8 },
];
const NO_CHANGE: Task = { old: 0.7, now: 0.7 };

const repeats = Number(process.argv[2] ?? 100);
if (!Number.isInteger(repeats) || repeats < 1) {
  console.error('Give the number of runs to simulate in each cell, such as 100.');
  process.exit(3);
}

let seed = 0;

function followed(task: Task): Followed[] {
  const cells = SCORES.flatMap((scores) =>
    [1, 3, 8].flatMap((cases) => [1, 3].map((runs) => ({ task, scores, cases, runs }))),
  );
  return cells.flatMap((cell) => followAdvice(cell, repeats, seed++));
}

function row(title: string, runs: Followed[], hasTruth = true): Record<string, string | number | null> {
  const share = (among: Followed[], holds: (run: Followed) => boolean): string =>
    `${Math.round((100 * among.filter(holds).length) / among.length)}%`;
  const advised = runs.filter(({ advice }) => advice.length > 0);
  const ratio = ({ advice: [first = 0], truth }: Followed): number => first / truth;
  const rises = advised.flatMap(({ advice: [first = 1, second] }) => (second ? second / first : []));
  return {
    Scores: title,
    Runs: runs.length,
    Advised: share(runs, ({ advice }) => advice.length > 0),
    'Settled by it': share(advised, ({ advice, settled }) => settled && advice.length === 1),
    'Rose again': share(advised, ({ advice }) => advice.length > 1),
    'Median rise': median(rises)?.toFixed(1) ?? '',
    'Median / truth': hasTruth ? (median(advised.map(ratio))?.toFixed(2) ?? '') : '',
    'Within 2x': hasTruth ? share(advised, (run) => ratio(run) >= 0.5 && ratio(run) <= 2) : '',
    'Settled at last': share(advised, ({ settled }) => settled),
  };
}

const changed = CHANGES.map((task) => ({ title: `${task.old} to ${task.now}`, runs: followed(task) }));
console.table([
  ...changed.map(({ title, runs }) => row(title, runs)),
  row(
    'All of those',
    changed.flatMap(({ runs }) => runs),
  ),
  row('No change', followed(NO_CHANGE), false),
]);
