// What `trim` removes and what it costs, on the skill that it was designed for and on others.

import { average, sum } from '../../lib/stats/summary.ts';
import { type MadeUpPart, type MadeUpSkill, rateOf, trimOnce } from './trim.ts';
import { type Random, seeded } from './worlds.ts';

type Counts = Partial<Record<MadeUpPart['truth'], number>>;
type Shape = (random: Random) => MadeUpSkill;

/** Each covered part gets `each` cases at random. Twins come in pairs, and share theirs. */
function shape(counts: Counts, fields: Partial<MadeUpSkill> = {}, each = 2): Shape {
  return (random) => {
    const skill: MadeUpSkill = { parts: [], cases: 10, rate: 0.95, broken: 0.1, ...fields };
    for (const [truth, count] of Object.entries(counts) as [MadeUpPart['truth'], number][])
      for (let made = 0; made < count; made++) {
        const cases = new Set(truth === 'twin' && made % 2 ? skill.parts.at(-1)?.cases : []);
        while (truth !== 'untested' && cases.size < each) cases.add(Math.floor(random() * skill.cases));
        skill.parts.push({ truth, cases: [...cases] });
      }
    return skill;
  };
}

const USUAL = { needed: 8, redundant: 14, untested: 8 };
const mislinked: Shape = (random) => {
  const skill = shape(USUAL)(random);
  for (const part of skill.parts.slice(0, 2)) {
    const others = [...Array(skill.cases).keys()].filter((id) => !part.cases.includes(id));
    part.acts = others.splice(Math.floor(random() * others.length), 1);
  }
  return skill;
};

export interface TrimFigures {
  /** Shares of the redundant and harmful parts, and of the searches. */
  removed: number;
  lostNeeded: number;
  offered: number;
  /** The share of the searches that offered a skill whose true loss is over the bound that they gave. */
  overBound: number;
  trials: number[];
}

export async function simulateTrims(draw: Shape, searches: number, seed: number): Promise<TrimFigures> {
  const random = seeded(seed);
  const figures: TrimFigures = { removed: 0, lostNeeded: 0, offered: 0, overBound: 0, trials: [] };
  for (let search = 0; search < searches; search++) {
    const skill = draw(random);
    const { parts, proof, verdict, trials } = await trimOnce(skill, random);
    const removed = [...parts.keys()].filter((index) => parts[index]?.removed);
    const spare = [...skill.parts.entries()].filter(([, { truth }]) => truth === 'redundant' || truth === 'harmful');
    const losses = [...Array(skill.cases * (skill.checks ?? 1)).keys()].map((at) => {
      const place = [at % skill.cases, Math.floor(at / skill.cases)] as const;
      return rateOf(skill, [], ...place) - rateOf(skill, removed, ...place);
    });
    figures.removed += average(spare.map(([index]) => Number(removed.includes(index)))) / searches;
    figures.lostNeeded += Number(losses.some((loss) => loss >= skill.rate - skill.broken)) / searches;
    figures.offered += Number(verdict === 'shorter') / searches;
    figures.overBound += Number(verdict === 'shorter' && average(losses) > (proof?.largest_loss ?? 1)) / searches;
    figures.trials.push(trials);
  }
  return figures;
}

type Target = (figures: TrimFigures) => boolean;
/** The bound may be wrong 5% of the time, so that figure is allowed two standard errors. */
const safe: Target = ({ lostNeeded, overBound, trials }) =>
  lostNeeded <= 0.05 && overBound <= 0.05 + 2 * Math.sqrt((0.05 * 0.95) / trials.length);
const designed: Target = (figures) => safe(figures) && figures.removed >= 0.8 && average(figures.trials) <= 220;
const falls = (rate: number, cases: number): Shape =>
  shape({ redundant: 4 }, { rate, shortened: rate - 0.15, broken: -1, cases }, 1);

export const TRIM_ROWS: [title: string, Shape, Target][] = [
  ['30 parts: 8 needed, 14 redundant, 8 untested', shape(USUAL), designed],
  ['Four of the needed parts are each said twice', shape({ ...USUAL, needed: 4, twin: 8 }), safe],
  ['One more part is harmful', shape({ ...USUAL, harmful: 1 }), safe],
  ['Two needed parts are linked to the wrong cases', mislinked, safe],
  ['Flaky cases, which pass 7 times in 10', shape(USUAL, { rate: 0.7 }), safe],
  ['Five checks a case, of which a part bears on one', shape(USUAL, { checks: 5 }), safe],
  ['One trial in 50 is lost', shape(USUAL, { lost: 0.02 }), safe],
  ['One case: 2 needed, 6 redundant', shape({ needed: 2, redundant: 6 }, { cases: 1 }, 1), safe],
  ['100 parts: 2 needed, 98 redundant', shape({ needed: 2, redundant: 98 }), safe],
  ['Any cut costs 15 points, from 1', falls(1, 10), safe],
  ['Any cut costs 15 points, from 0.95', falls(0.95, 10), safe],
  ['Any cut costs 15 points, from 0.7', falls(0.7, 10), safe],
  ['Any cut costs 15 points, from 1; one case', falls(1, 1), safe],
];

/** False if a target is missed. */
export async function printTrimSection(searches: number, seed: number): Promise<boolean> {
  const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
  let isMet = true;
  console.log(
    `\nTrimming a skill, with ${searches} searches in the first row and ${Math.ceil(searches / 4)} in each other.\n`,
  );
  console.log(
    '| Skill | Offered | Spare parts removed | A needed part removed | Loss over the bound | Mean trials | Over 220 |',
  );
  console.log('| --- | --- | --- | --- | --- | --- | --- |');
  for (const [index, [title, draw, target]] of TRIM_ROWS.entries()) {
    const figures = await simulateTrims(draw, index === 0 ? searches : Math.ceil(searches / 4), seed + index);
    const { offered, removed, lostNeeded, overBound, trials } = figures;
    const over = sum(trials.map((each) => Number(each > 220))) / trials.length;
    const cells = [
      ...[offered, removed, lostNeeded, overBound].map(percent),
      average(trials).toFixed(0),
      percent(over),
    ];
    isMet &&= target(figures);
    console.log(`| ${title} | ${cells.join(' | ')}${target(figures) ? '' : ' MISSED'} |`);
  }
  return isMet;
}
