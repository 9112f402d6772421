import type { Cause, Miss, Rate, Routing } from '../model/routing.ts';
import { groupBy, sum } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';
import { firstLines, NO_VALUE, percent } from './format.ts';
import type { Attention, Item } from './items.ts';
import { renderAttention } from './terminal-lists.ts';
import { type Column, figures, paint, paragraphs, type Terminal, table, wrap } from './terminal-text.ts';

const PROMPTS_SHOWN = 4;
const PROMPTS_IN_SHORT = 2;

/** Each cause in words, with its fix. `chosen` is the skill that the model called. */
export const CAUSES: Record<Cause, (chosen: string | null) => string> = {
  'not-listed': () => 'the model was never told of the skill. Run `skill-lab validate` on its frontmatter.',
  hidden: () => 'the model is never told of a skill with `disable-model-invocation`.',
  'description-dropped': () =>
    'its description was dropped from the listing, which was full, so the model saw only the name. Shorten the descriptions, or load fewer skills.',
  'description-cut': () =>
    'its description was cut before it reached the model. Run `skill-lab validate` to see where.',
  'sibling-won': (chosen) => `its sibling ${chosen} won.`,
  'bundled-won': (chosen) => `the bundled skill ${chosen} won.`,
  'other-plugin-won': (chosen) => `${chosen}, of another plugin, won.`,
  'asked-first': () => 'the model asked a question first.',
  'answered-alone': () => 'the model answered alone.',
  'turn-cap': () => 'the model was still working alone at the turn cap.',
  'false-match': (chosen) => `${chosen} fired, and must not.`,
};

export function rateText({ rate, interval }: Rate): string {
  return interval ? `${percent(rate)} (${percent(interval[0])} to ${percent(interval[1])})` : NO_VALUE;
}

type Expectation = Pick<Miss, 'target' | 'expect' | 'skill'>;
type Name = (target: string | null, skill: string) => string;

function expected({ target, expect, skill }: Expectation, name: Name): string {
  if (skill === null) return expect === 'fire' ? 'any' : 'none';
  return expect === 'fire' ? name(target, skill) : `not ${name(target, skill)}`;
}

function namer({ skills }: Routing): Name {
  const several = new Set(skills.map(({ target }) => target)).size > 1;
  return (target, skill) => (several ? `${target}:${skill}` : skill);
}

/** The wrong choices, and what else is worth a look. A short report shows only probes that failed. */
export function routingLists(routing: Routing | null, names: Map<string, string>): Attention[] {
  if (!routing) return [];
  const name = namer(routing);
  const about = (probes: { id: string }[]): Item['about'] =>
    probes.map(({ id }) => ({ id, name: names.get(id) ?? id }));
  const twins = routing.twins.map(({ passed, failed }) => {
    const side = (probes: typeof passed): string =>
      probes.map(({ language, prompt }) => `${language ?? ''} "${excerpt(prompt, 60)}"`).join(', ');
    return { text: `Passes: ${side(passed)}. Fails: ${side(failed)}.`, about: about([...passed, ...failed]) };
  });
  const late = routing.late
    .filter(({ after }) => after.length > 0)
    .map((each) => ({
      text: `${expected(each, name)} was call ${each.position + 1}, after ${each.after.join(', ')}: "${excerpt(each.prompt, 60)}"`,
      about: about([each]),
    }));
  const failed = routing.misses.filter(({ passed }) => !passed);
  const lists = [
    {
      title: 'Wrong choices, by cause',
      items: missItems(routing.misses, name, names, PROMPTS_SHOWN),
      short: missItems(failed, name, names, PROMPTS_IN_SHORT),
    },
    { title: 'Twins that disagree', items: twins, short: [] },
    { title: 'Fired, after another skill', items: late, short: [] },
  ];
  return lists.filter(({ items }) => items.length > 0);
}

/** The whole routing report, for `--verbose`. */
export function renderRouting(routing: Routing, names: Map<string, string>, terminal: Terminal): string {
  const name = namer(routing);
  const measured = routing.overall.rate !== null;
  return paragraphs([
    headline(routing, terminal),
    measured && routing.skills.length > 0 && skillTable(routing, name, terminal),
    measured && confusionTable(routing, name, terminal),
    sliceTable(routing, terminal),
    ...routingLists(routing, names).map((list) => renderAttention(list, terminal)),
  ]);
}

function headline({ probes, overall, crowding, names_only }: Routing, terminal: Terminal): string {
  const rate = crowding
    ? `${rateText(crowding.alone)} alone, ${rateText(crowding.crowded)} crowded`
    : rateText(overall);
  const lines =
    overall.rate === null
      ? ['No rate: nothing was measured']
      : [
          `Right choice: ${rate}`,
          'Recall is how often a skill was chosen for its own requests. Precision is how many of the requests that it took were its own. Brackets hold 95% intervals, in which repeats and twins count once.',
        ];
  const title = `Routing: ${plural(probes, 'probe')} of the choice of skill only${names_only ? ', by its name alone' : ''}`;
  return [paint(terminal, 'bold', title), ...lines.map((line) => wrap(terminal, line))].join('\n');
}

function skillTable({ skills, crowding }: Routing, name: Name, terminal: Terminal): string {
  type Row = Routing['skills'][number];
  const alone: Column<Row> = { title: 'Recall alone', right: true, text: (row) => percent(row.alone?.recall.rate) };
  const columns: Column<Row>[] = [
    { title: 'Skill', text: ({ target, skill }) => name(target, skill) },
    { title: 'Probes', right: true, text: ({ recall }) => String(recall.probes) },
    ...(crowding ? [alone] : []),
    { title: crowding ? 'Recall crowded' : 'Recall', right: true, text: ({ recall }) => rateText(recall) },
    { title: 'Precision', right: true, text: ({ precision }) => rateText(precision) },
  ];
  return table(terminal, columns, skills);
}

/** A grid where it fits. With many skills nearly every cell is empty, so each row lists its own. */
function confusionTable({ confusion }: Routing, name: Name, terminal: Terminal): string {
  type Cell = Routing['confusion'][number];
  const choice = ({ target, chosen, own }: Cell): string => (chosen && own ? name(target, chosen) : (chosen ?? 'none'));
  const noneLast = (a: string, b: string): number => Number(a === 'none') - Number(b === 'none') || (a < b ? -1 : 1);
  const rows = groupBy(confusion, (cell) => expected(cell, name))
    .map((cells): [string, Cell[]] => [expected(cells[0], name), cells])
    .sort(([a], [b]) => noneLast(a, b));
  const choices = [...new Set([...confusion.map(choice), 'none'])].sort(noneLast);
  const count = (cells: Cell[], title: string): number =>
    sum(cells.filter((cell) => choice(cell) === title).map(({ trials }) => trials));
  const corner = 'Expected \\ chosen';
  const width = Math.max(corner.length, ...rows.map(([label]) => label.length)) + choices.join('  ').length + 2;
  const title = paint(terminal, 'bold', 'Choices, in trials');
  if (width > terminal.width) {
    const lines = rows.map(([label, cells]) => {
      const parts = choices.filter((each) => count(cells, each) > 0).map((each) => `${each} ${count(cells, each)}`);
      return wrap(terminal, `Expected ${label}: ${parts.join(', ')}`, 2, 4);
    });
    return [title, ...lines].join('\n');
  }
  const columns = choices.map((each) => figures(each, ([, cells]: [string, Cell[]]) => count(cells, each) || '·'));
  return `${title}\n${table(terminal, [{ title: corner, text: ([label]) => label }, ...columns], rows)}`;
}

function sliceTable({ by_language, by_tag, by_split, overall }: Routing, terminal: Terminal): string | false {
  const rows = Object.entries({ language: by_language, tag: by_tag, split: by_split })
    .flatMap(([kind, slices]) => slices.map((slice) => ({ ...slice, kind })))
    // A tag on every probe is kept, since `model-written` must show.
    .filter(({ kind, probes }) => kind === 'tag' || probes < overall.probes);
  const columns: Column<(typeof rows)[number]>[] = [
    { title: 'By', text: ({ kind, name }) => `${kind} ${name}` },
    { title: 'Probes', right: true, text: ({ probes }) => String(probes) },
    { title: 'Right choice', right: true, text: rateText },
  ];
  return rows.length > 0 && table(terminal, columns, rows);
}

function missItems(misses: Miss[], name: Name, names: Map<string, string>, shown: number): Item[] {
  const rows = misses.flatMap((miss) => {
    const about = { id: miss.id, name: names.get(miss.id) ?? miss.id };
    return miss.causes.map(({ cause, chosen, trials }) => ({
      about,
      said: `Expected ${expected(miss, name)}: ${CAUSES[cause](chosen)}`,
      line: `${about.name}: "${excerpt(miss.prompt, 80)}" (${trials} of ${miss.measured}${miss.passed ? '; still passes' : ''})`,
    }));
  });
  return groupBy(rows, ({ said }) => said)
    .sort((a, b) => b.length - a.length)
    .map((group) => {
      const lines = group.map(({ line }) => line);
      return { text: group[0].said, about: group.map(({ about }) => about), details: firstLines(lines, shown) };
    });
}
