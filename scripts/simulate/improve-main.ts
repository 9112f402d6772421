// Usage: npm run simulate:improve [-- repeats]   How often `improve` is wrong, where the truth is known.
import { average } from '../../lib/stats/summary.ts';
import { alike, simulateSearches } from './improve.ts';
import { SCORES, type Task } from './worlds.ts';

const repeats = Number(process.argv[2] ?? 300);
if (!Number.isInteger(repeats) || repeats < 1) {
  console.error('Give the number of searches to simulate in each cell, such as 1000.');
  process.exit(3);
}

interface Claim {
  title: string;
  suites: Record<string, Task[]>;
  /** The trials that each case asks for. */
  runs?: number[];
  rate: 'offered' | 'broke';
  worst: 'highest' | 'lowest';
  /** Without one, the figure is only reported. */
  bound?: number;
}

const fixed = alike(4, 0.2, 0.9);
const idle = [1, 4, 10].flatMap((cases) => [0.2, 0.5, 0.7].map((rate) => [`${cases} at ${rate}`, alike(cases, rate)]));
const harming = (now: number): Claim['suites'] => ({
  'the only passing case': [...fixed, ...alike(1, 0.95, now)],
  'one of ten passing cases': [...fixed, ...alike(9, 0.9), ...alike(1, 0.95, now)],
});
const CLAIMS: Claim[] = [
  {
    title: 'An edit that does nothing can be applied',
    suites: Object.fromEntries(idle),
    runs: [1, 3],
    rate: 'offered',
    worst: 'highest',
    bound: 0.05,
  },
  {
    title: 'An edit that takes a passing case from 0.95 to 0 is rejected',
    suites: harming(0),
    rate: 'broke',
    worst: 'lowest',
    bound: 0.85,
  },
  { title: 'One that takes it to 0.5 is rejected', suites: harming(0.5), rate: 'broke', worst: 'lowest' },
  {
    title: 'A harmless edit is rejected',
    suites: { 'ten other cases at 0.9': [...fixed, ...alike(10, 0.9)] },
    rate: 'broke',
    worst: 'highest',
    bound: 0.05,
  },
  {
    title: 'A fix from 0.2 to 0.9 on four cases is offered',
    suites: { 'four cases': fixed },
    rate: 'offered',
    worst: 'lowest',
    bound: 0.8,
  },
  {
    title: 'The same fix of an only case is offered',
    suites: { 'one case': alike(1, 0.2, 0.9) },
    rate: 'offered',
    worst: 'lowest',
  },
];

for (const { title, suites, runs: sizes = [3], rate, worst, bound } of CLAIMS) {
  const cells: { name: string; value: number; trials: number }[] = [];
  for (const [suite, tasks] of Object.entries(suites))
    for (const scores of SCORES)
      for (const runs of sizes) {
        const found = await simulateSearches({ tasks, scores, runs }, repeats, cells.length);
        cells.push({ name: `${suite}; ${scores}; ${runs} trials`, value: found[rate], trials: found.trials });
      }
  const way = worst === 'highest' ? 1 : -1;
  const { name, value, trials } = cells.reduce((a, b) => (way * b.value > way * a.value ? b : a));
  const isMissed = bound !== undefined && way * value > way * bound;
  if (isMissed) process.exitCode = 1;
  const target =
    bound === undefined ? '' : ` (at ${way > 0 ? 'most' : 'least'} ${bound * 100}%: ${isMissed ? 'MISSED' : 'met'})`;
  const overall = average(cells.map((each) => each.trials));
  console.log(`${title}: ${(value * 100).toFixed(1)}%${target}`);
  console.log(`  worst of ${cells.length} cells of ${repeats} searches: ${name}`);
  console.log(`  ${trials.toFixed(0)} trials a search in that cell, and ${overall.toFixed(0)} over all`);
}
