import { isHookTest } from '../model/actions.ts';
import { type CaseResult, trialsOf } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { plural } from '../system/text.ts';
import { passesCleanly } from './attention.ts';
import { caseColumns, resultOf } from './case-columns.ts';
import { byScore, caseDuration, duration, NO_VALUE, percent, promptHint } from './format.ts';
import { type Column, cut, inert, type Style, type Terminal, table, widthOf, wrap } from './terminal-text.ts';

export const VERDICT_STYLES: Record<string, Style> = { PASS: 'green', PARTIAL: 'yellow', FAIL: 'red' };
/** Beyond this many cases, a short report counts those that passed cleanly. */
const ROWS_SHOWN = 20;
/** A shorter start of a prompt would tell nothing. */
const SHORTEST_HINT = 10;
const NARROWEST_NAME = 12;

/** Lowest score first. A name is never cut, since `--case` takes it: a long one has a line to itself. */
export function caseTable(
  cases: CaseResult[],
  card: Scorecard,
  names: Map<string, string>,
  terminal: Terminal,
  verbose: boolean,
): string {
  const rows = byScore(cases).filter((each) => verbose || cases.length <= ROWS_SHOWN || !passesCleanly(each));
  const folded = cases.length - rows.length;
  const rest = folded > 0 ? [`${plural(folded, 'case')} passed at 90% or more, which --verbose lists.`] : [];
  if (rows.length === 0) return rest.join('');
  const columns: Column<CaseResult>[] = [
    { title: 'Result', text: resultOf, style: ({ verdict }) => VERDICT_STYLES[verdict ?? ''] },
    ...caseColumns(cases, card).map(rightAligned),
  ];
  const main = namedTable(rows, columns, names, terminal, true);
  if (!verbose) return [main, ...rest].join('\n');
  const legend = wrap(terminal, legendOf(cases));
  return `${main}\n\n${namedTable(rows, detailColumns(cases).map(rightAligned), names, terminal, false)}\n${legend}`;
}

function rightAligned(column: Column<CaseResult>): Column<CaseResult> {
  return { ...column, right: true };
}

function namedTable(
  rows: CaseResult[],
  columns: Column<CaseResult>[],
  names: Map<string, string>,
  terminal: Terminal,
  hinted: boolean,
): string {
  const unbounded = { ...terminal, width: Number.POSITIVE_INFINITY };
  const [header = '', ...figures] = table(unbounded, columns, rows).split('\n');
  const room = Math.max(NARROWEST_NAME, terminal.width - widthOf(header) - 2);
  const cells = rows.map((each) => {
    const name = inert(names.get(each.id) ?? each.id);
    const hint = hinted ? inert(promptHint(each, room)) : '';
    return hint && room - widthOf(name) - 2 >= SHORTEST_HINT ? cut(`${name}: ${hint}`, room) : name;
  });
  const width = Math.max('Case'.length, ...cells.map(widthOf).filter((each) => each <= room));
  const pad = (cell: string): string =>
    widthOf(cell) > width ? `${cell}\n${' '.repeat(width)}` : cell + ' '.repeat(width - widthOf(cell));
  return [`${pad('Case')}  ${header}`, ...cells.map((cell, index) => `${pad(cell)}  ${figures[index]}`)].join('\n');
}

/** Cases with fewer trials than the others have no figure for the same k. */
function mostInARow(cases: CaseResult[]): number {
  return Math.max(1, ...cases.map(({ arms }) => arms.with.pass_k?.k ?? 0));
}

function detailColumns(cases: CaseResult[]): Column<CaseResult>[] {
  const k = mostInARow(cases);
  const steady: Column<CaseResult> = {
    title: `${k} in a row`,
    text: ({ verdict, arms: { with: arm } }) => percent(verdict && arm.pass_k?.k === k ? arm.pass_k.chance : null),
  };
  return [
    { title: 'Type', text: ({ subject }) => subject.kind },
    { title: 'Trials', text: ({ arms }) => String(arms.with.measured) },
    {
      title: 'Likely score',
      text: ({ verdict, action, arms: { with: arm } }) =>
        verdict && !isHookTest(action) && arm.interval ? arm.interval.map(percent).join(' to ') : NO_VALUE,
    },
    ...(k > 1 ? [steady] : []),
    { title: 'Denials', text: (each) => String(trialsOf(each).flatMap(({ denials }) => denials).length) },
    { title: 'Time', text: (each) => duration(caseDuration(each)) },
  ];
}

function legendOf(cases: CaseResult[]): string {
  const k = mostInARow(cases);
  const steady = k > 1 ? ` "${k} in a row" is the chance that ${k} trials all pass.` : '';
  return `A likely range is a 95% interval.${steady}`;
}
