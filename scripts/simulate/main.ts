// Usage: npm run simulate [-- runs [seed [word]]]   Prints what staged trials cost and catch, and fails on a missed target.
// A cell with 45 other skills gets a quarter of the runs. A word keeps the rows whose titles hold it; `votes` keeps
// only the section on the judge's votes, and `trim` that on trimming a skill.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CORPUS } from '../corpus/location.ts';
import { printJudgeSection } from './judge.ts';
import { type Figures, type Setup, simulateStaged, type Truth } from './staged.ts';
import { printTrimSection } from './trim-section.ts';
import type { Random } from './worlds.ts';

const [runs, seed, word] = [Number(process.argv[2] ?? 4000), Number(process.argv[3] ?? 1), process.argv[4] ?? ''];
if (!Number.isInteger(runs / 4) || runs < 4 || !Number.isInteger(seed)) {
  console.error('Give the number of runs to simulate in each cell, a multiple of 4 such as 1000, and then a seed.');
  process.exit(3);
}

/** Other people's totals of passes and trials, by case, which lie beside the corpus. */
const RATES_FILE = join(CORPUS, '..', 'outcomes', 'case-rates.csv');
const REAL_RATES = (existsSync(RATES_FILE) ? readFileSync(RATES_FILE, 'utf8').trim().split('\n').slice(1) : []).map(
  (line) => Number(line.split(',').at(-2)) / Number(line.split(',').at(-1)),
);

type Draw = (random: Random) => Truth;
const goes =
  (old: number, now = old, criteria = 1): Draw =>
  () => ({ old: Array(criteria).fill(old), now: Array(criteria).fill(now) });
const real: Draw = (random) => goes(REAL_RATES[Math.floor(random() * REAL_RATES.length)] ?? 1)(random);
const losesTwo: Draw = () => ({ old: Array(5).fill(0.9), now: [0, 0, 0.9, 0.9, 0.9] });

/** Ten edited cases, unless `size` says otherwise, of which the first goes its own way. */
function suite(usual: Draw, first = usual, size = 10, other = usual): Setup {
  return { edited: (random) => Array.from({ length: size }, (_, n) => (n === 0 ? first : usual)(random)), other };
}

interface Cell {
  isStored: boolean;
  hasOthers: boolean;
}

/** What must hold of a cell's figures. */
type Target = (figures: Figures, cell: Cell) => boolean;
type Row = [title: string, setup: Setup, shown: keyof Figures, target?: Target];

const seldomWrong: Target = ({ called }) => called <= 0.05;
const quiet: Target = (figures, cell) => seldomWrong(figures, cell) && figures.exit1 + figures.exit2 <= 0.035;
const cheap =
  (most: number): Target =>
  (figures, cell) =>
    quiet(figures, cell) && (!cell.isStored || cell.hasOthers || figures.trials <= most);
const caught =
  (stored: number, empty = stored): Target =>
  ({ exit2 }, { isStored }) =>
    exit2 >= (isStored ? stored : empty);

const [high, even, rubric] = [suite(goes(0.9)), suite(goes(0.5)), suite(goes(0.5, 0.5, 5))];
const destroyed = suite(goes(0.9), goes(0.95, 0));
const dropped = suite(goes(0.9, 0.6), undefined, 10, goes(0.9));
const VARIANTS: [string, Partial<Setup>][] = [
  ['one trial in 20 is lost', { lost: 0.05 }],
  ['four shards', { shards: 4 }],
  ['three edited skills', { editedSkills: 3 }],
  ['three edited skills, four shards', { editedSkills: 3, shards: 4 }],
  ['the judge errs on one check in 10', { judgeErrs: 0.1 }],
];

const ROWS: Row[] = [
  ['No change: 0.9', high, 'called', cheap(28)],
  ...(REAL_RATES.length > 0 ? [['No change: real rates', suite(real), 'called', cheap(15)] satisfies Row] : []),
  ['No change: 0.5', even, 'called', quiet],
  ['No change: five criteria at 0.5', rubric, 'called', quiet],
  ['No change: the same, by a manifest edit', { ...rubric, editedSkills: 0 }, 'called', quiet],
  ['One case goes from 0.95 to 0', destroyed, 'exit2', caught(0.9)],
  ['A one-case skill goes from 0.95 to 0', suite(goes(0.9), goes(0.95, 0), 1), 'exit2', caught(0.9)],
  ['The edited skill goes from 0.9 to 0.6', dropped, 'exit2', caught(0.8, 0.72)],
  ['One case loses two criteria of five', suite(goes(0.9, 0.9, 5), losesTwo), 'exit2', caught(0.58)],
  ['One case goes from 0.75 to 0', suite(goes(0.9), goes(0.75, 0)), 'exit2'],
  ['One case halves, from 0.95', suite(goes(0.9), goes(0.95, 0.475)), 'exit2'],
  ...VARIANTS.flatMap(([title, variant]): Row[] => [
    [`No change: five criteria at 0.5; ${title}`, { ...rubric, ...variant }, 'called', quiet],
    [`One case goes from 0.95 to 0; ${title}`, { ...destroyed, ...variant }, 'exit2'],
  ]),
  ['No change: 0.9; --max-runs 3', { ...high, maxRuns: 3 }, 'exit1', seldomWrong],
  ['No change: five criteria at 0.5; --min-delta -0.1', { ...rubric, minDelta: -0.1 }, 'called', seldomWrong],
  ['No change: 0.9; --min-delta -0.2', { ...high, minDelta: -0.2 }, 'exit1', seldomWrong],
  [
    'The edited skill goes from 0.9 to 0.6; --min-delta -0.3',
    { ...dropped, minDelta: -0.3 },
    'exit2',
    ({ exit1, exit2 }) => exit1 + exit2 >= 0.95,
  ],
];

const CELLS: Cell[] = [false, true].flatMap((hasOthers) => [true, false].map((isStored) => ({ isStored, hasOthers })));
const NAMES: Partial<Record<keyof Figures, string>> = { called: 'False verdicts', exit1: 'Exit 1', exit2: 'Caught' };
const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;

function printStagedSection(): void {
  const small: Figures[] = [];
  let [worstExit, worstBias] = [0, 0];

  console.log(
    `Each cell has the figure, and the mean of new trials. ${runs} runs a cell, or ${runs / 4} with the others.`,
  );
  if (REAL_RATES.length === 0) console.log('The real rates are not beside the corpus, so their row is left out.');
  console.log(
    '\n| Truth | Figure | Stored baseline | Empty store | Stored, 45 other skills | Empty, 45 other skills |',
  );
  console.log('| --- | --- | --- | --- | --- | --- |');
  for (const [title, setup, shown, target] of ROWS.filter(([each]) => each.includes(word))) {
    const cells = CELLS.map((cell) => {
      // Every reached skill would have to be settled, which takes each of them to the most trials.
      const times = cell.hasOthers ? (setup.minDelta === undefined ? runs / 4 : 0) : runs;
      if (times === 0) return '–';
      const key = [...`${title}${JSON.stringify(cell)}`].reduce(
        (hash, at) => Math.imul(hash, 31) + at.charCodeAt(0),
        seed,
      );
      const sizes = { stored: cell.isStored ? 3 : 0, otherSkills: cell.hasOthers ? 45 : 0 };
      const figures = simulateStaged({ ...setup, ...sizes }, times, key);
      const isMissed = target !== undefined && !target(figures, cell);
      if (isMissed) process.exitCode = 1;
      if (!cell.hasOthers && !setup.lost && !setup.judgeErrs) small.push(figures);
      if (shown === 'called' && !setup.minDelta) worstExit = Math.max(worstExit, figures.exit1 + figures.exit2);
      if (shown === 'called' && !cell.hasOthers) worstBias = Math.max(worstBias, Math.abs(figures.bias));
      return `${percent(figures[shown])}, ${figures.trials.toFixed(0)}${isMissed ? ' MISSED' : ''}`;
    });
    console.log(`| ${title} | ${NAMES[shown]} | ${cells.join(' | ')} |`);
  }
  console.log(`\nExit 1 or 2 with no change and no flag, in the worst cell: ${percent(worstExit)}`);
  if (small.length > 0)
    console.log(
      `Δ's range holds the truth, in the worst cell: ${percent(Math.min(...small.map(({ covers }) => covers)))}`,
    );
  console.log(`Δ's largest bias with no change: ${(100 * worstBias).toFixed(1)} points`);
}

if (!['votes', 'trim'].includes(word)) printStagedSection();
if (['', 'votes'].includes(word) && !(await printJudgeSection(REAL_RATES, runs, seed))) process.exitCode = 1;
if (['', 'trim'].includes(word) && !(await printTrimSection(runs / 4, seed))) process.exitCode = 1;
