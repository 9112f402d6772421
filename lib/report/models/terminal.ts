import type { GroupResult } from '../../model/model-group.ts';
import { plural } from '../../system/text.ts';
import { REHEARSAL_NOTICE } from '../answer.ts';
import { commandLine, reportCommand, storeFlags } from '../commands.ts';
import { TONE_STYLES } from '../terminal.ts';
import {
  type Column,
  inert,
  nextLines,
  paint,
  paragraphs,
  type Terminal,
  table,
  verbatim,
  wrap,
} from '../terminal-text.ts';
import { groupView, type Line } from './view.ts';

const CASES_SHOWN = 10;
/** The end of an id or an ARN is what tells it apart. */
const LONGEST_TITLE = 24;
const LABEL_WIDTH = 16;
/** A table trims its cells, so a figure's line is set off from its skill's by a mark. */
const UNDER = '· ';

/** `location` is the group's folder, as the user should see it. */
export function renderGroup(result: GroupResult, location: string, terminal: Terminal, verbose = false): string {
  const view = groupView(result);
  const names = result.models.map(({ name }) => inert(name));
  const lines = view.table.flatMap(([head, ...figures]) => [
    head,
    ...figures.map((line) => ({ ...line, label: UNDER + line.label })),
  ]);
  const short = view.cases.filter(({ passesEverywhere }) => !passesEverywhere);
  const shown = verbose ? view.cases : short.slice(0, CASES_SHOWN);
  const unshown = short.length - shown.length;
  const store = storeFlags(result.models[0]?.scorecard ?? { flags: [] });
  return paragraphs([
    [
      paint(terminal, 'bold', wrap(terminal, view.title)),
      result.scripted && paint(terminal, 'yellow', wrap(terminal, REHEARSAL_NOTICE)),
    ],
    view.answers.flatMap(({ label, lines: [first, ...rest] }) => [
      wrap(terminal, `${label}: ${first}`, 0, 2),
      ...rest.map((line) => wrap(terminal, line, 2)),
    ]),
    view.notes.map((note) => wrap(terminal, note, 0, 2)),
    lines.length > 0 && tables('Skill', names, lines, terminal),
    [
      shown.length > 0 && tables('Case', names, shown, terminal),
      unshown > 0 && `And ${plural(unshown, 'more case')} that did not pass everywhere.`,
    ],
    verbose
      ? result.models.map(({ name, scorecard }) => inert(`The report of ${name}: ${reportCommand(scorecard)}`))
      : [],
    view.facts.map((fact) => paint(terminal, 'dim', wrap(terminal, fact, 0, 2))),
    [
      ...nextLines(view.next, terminal),
      `Details: ${verbatim(commandLine('report', ...store, '--open'))} (or --verbose)`,
      `Table: ${inert(location)}/report.html`,
    ],
  ]);
}

/** Models that do not fit beside the others go into a further table. */
function tables(title: string, names: string[], lines: Line[], terminal: Terminal): string {
  const parts: Column<Line>[][] = [];
  let room = 0;
  for (const [index, name] of names.entries()) {
    const column: Column<Line> = {
      title: name.length > LONGEST_TITLE ? `…${name.slice(1 - LONGEST_TITLE)}` : name,
      text: ({ cells }) => cells[index]?.text ?? '',
      style: ({ cells }) => (cells[index]?.tone ? TONE_STYLES[cells[index].tone] : undefined),
    };
    const width = 2 + Math.max(column.title.length, ...lines.map((line) => column.text(line).length));
    if (width > room) {
      parts.push([]);
      room = terminal.width - LABEL_WIDTH;
    }
    parts.at(-1)?.push(column);
    room -= width;
  }
  return parts
    .map((columns) => table(terminal, [{ title, text: ({ label }) => label }, ...columns], lines))
    .join('\n\n');
}
