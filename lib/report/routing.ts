import type { Cause, Miss, Rate, Routing } from '../model/routing.ts';
import { groupBy, sum } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';
import { NO_VALUE, percent } from './format.ts';
import { type Column, paint, type Terminal, table, wrap } from './terminal-text.ts';

const ITEMS_SHOWN = 12;
const PROMPTS_SHOWN = 4;

/** Each cause in words, with its mend. `chosen` is the skill that the model called. */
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

export function renderRouting(routing: Routing, terminal: Terminal): string {
  const several = new Set(routing.skills.map(({ target }) => target)).size > 1;
  const name: Name = (target, skill) => (several ? `${target}:${skill}` : skill);
  const list = (title: string, items: string[]): string | false => {
    const more = items.length > ITEMS_SHOWN && `  and ${items.length - ITEMS_SHOWN} more in the scorecard`;
    const lines = [paint(terminal, 'bold', title), ...items.slice(0, ITEMS_SHOWN), more];
    return items.length > 0 && lines.filter(Boolean).join('\n');
  };
  const twins = routing.twins.map(({ passed, failed }) => {
    const side = (probes: typeof passed): string =>
      probes.map(({ language, prompt }) => `${language ?? ''} "${excerpt(prompt, 60)}"`).join(', ');
    return wrap(terminal, `Passes: ${side(passed)}. Fails: ${side(failed)}.`, 2, 4);
  });
  const late = routing.late
    .filter(({ after }) => after.length > 0)
    .map((each) => {
      const text = `${expected(each, name)} was call ${each.position + 1}, after ${each.after.join(', ')}`;
      return wrap(terminal, `${text}: "${excerpt(each.prompt, 60)}"`, 2, 4);
    });
  const measured = routing.overall.rate !== null;
  return [
    headline(routing, terminal),
    measured && routing.skills.length > 0 && skillTable(routing, name, terminal),
    measured && confusionTable(routing, name, terminal),
    sliceTable(routing, terminal),
    list('Wrong choices, by cause', missItems(routing.misses, name, terminal)),
    list('Twins that disagree', twins),
    list('Fired, after another skill', late),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function headline({ probes, passed, failed, unmeasured, overall, crowding }: Routing, terminal: Terminal): string {
  const lines = [
    `${passed} passed, ${failed} failed${unmeasured > 0 ? `, ${unmeasured} not measured` : ''}`,
    overall.rate === null
      ? 'No rate: nothing was measured'
      : crowding
        ? `Right choice: ${rateText(crowding.alone)} alone, ${rateText(crowding.crowded)} crowded`
        : `Right choice: ${rateText(overall)}`,
    ...(overall.rate === null ? [] : ['Brackets hold 95% intervals, in which repeats and twins count once.']),
  ];
  const title = `Routing: ${plural(probes, 'probe')} of the choice of skill only`;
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
  const columns = choices.map(
    (each): Column<[string, Cell[]]> => ({
      title: each,
      right: true,
      text: ([, cells]) => String(count(cells, each) || '·'),
    }),
  );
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

function missItems(misses: Miss[], name: Name, terminal: Terminal): string[] {
  const rows = misses.flatMap((miss) =>
    miss.causes.map(({ cause, chosen, trials }) => ({
      said: `Expected ${expected(miss, name)}: ${CAUSES[cause](chosen)}`,
      line: `- "${excerpt(miss.prompt, 80)}" (${trials} of ${miss.measured}${miss.passed ? '; still passes' : ''})`,
    })),
  );
  return groupBy(rows, ({ said }) => said)
    .sort((a, b) => b.length - a.length)
    .map((group) => {
      const more = group.length > PROMPTS_SHOWN ? [`and ${group.length - PROMPTS_SHOWN} more`] : [];
      const lines = [...group.slice(0, PROMPTS_SHOWN).map(({ line }) => line), ...more];
      return [wrap(terminal, group[0].said, 2, 4), ...lines.map((line) => wrap(terminal, line, 4, 6))].join('\n');
    });
}
