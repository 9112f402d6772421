import type { Status, StatusRow } from '../model/status.ts';
import { groupBy, sum } from '../stats/summary.ts';
import { plural } from '../system/text.ts';
import { firstOf, listed, NO_VALUE, percent, points, span } from './format.ts';
import { literal, markdownTable } from './markdown-text.ts';
import { type Column, paint, type Style, type Terminal, table, verbatim, wrap } from './terminal-text.ts';

const REASONS_SHOWN = 5;
const NAMES_SHOWN = 4;
const STYLES: Record<StatusRow['state'], Style | undefined> = {
  current: 'green',
  stale: 'yellow',
  'never-run': undefined,
  untested: 'dim',
};

const count = (value: number): string => value.toLocaleString('en');
const stateOf = ({ state, unverified }: StatusRow): string => (unverified ? 'unverified' : state.replace('-', ' '));

function columnsOf({ skills }: Status): [Column<StatusRow>, ...Column<StatusRow>[]] {
  const several = new Set(skills.map(({ target }) => target)).size > 1;
  const right = (title: string, text: (row: StatusRow) => string): Column<StatusRow> => ({ title, text, right: true });
  return [
    {
      title: 'Skill',
      text: ({ name, target, kind }) =>
        `${several && target !== name ? `${target}/` : ''}${name}${kind === 'agent' ? ' (agent)' : ''}`,
    },
    right('Passed', ({ cases, passed, measured }) => (cases ? `${measured ? passed : NO_VALUE}/${cases}` : NO_VALUE)),
    right('Score', ({ score }) => percent(score)),
    right('Gain', ({ gain, gain_interval: range }) => points(gain) + (range ? ` (${span(range)})` : '')),
    { title: 'State', text: stateOf, style: ({ state }) => STYLES[state] },
    right('Desc.', (row) => count(row.description_tokens)),
    right('Body', (row) => count(row.body_tokens)),
  ];
}

/** What the table's figures are. */
function legend(status: Status): string {
  const { skills } = status;
  const models = groupBy(
    skills.filter(({ model }) => model),
    ({ model }) => model ?? '',
  ).sort((a, b) => b.length - a.length);
  const on = models.map((rows, index) => `${rows[0].model}${index > 0 ? ` (${namesOf(rows, status)})` : ''}`);
  return [
    on.length > 0 && `Scores are on ${listed(on)}.`,
    skills.some(({ gain }) => gain !== null) && 'Gains are in points, with their likely range.',
    `Desc. and Body are estimated tokens: the descriptions take ${count(sum(skills.map((row) => row.description_tokens)))} in every conversation.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function namesOf(rows: StatusRow[], status: Status): string {
  return firstOf(rows.map(columnsOf(status)[0].text), NAMES_SHOWN);
}

export function renderStatus(status: Status, terminal: Terminal): string {
  const { skills, listing, other_cases: others, next } = status;
  const stale = groupBy(
    skills.filter(({ reason }) => reason),
    ({ reason }) => reason ?? '',
  );
  const notes = [
    legend(status),
    ...stale
      .slice(0, REASONS_SHOWN)
      .map((rows) => `${namesOf(rows, status)}: ${stateOf(rows[0])}, as ${rows[0].reason}.`),
    stale.length > REASONS_SHOWN && `--json says why ${stale.slice(REASONS_SHOWN).flat().length} more are stale.`,
    others > 0 && `In no row: ${plural(others, 'case')} naming no skill or agent.`,
    listing?.names_only.length &&
      `The descriptions overflow the listing: with the host's own skills they take about ${count(listing.characters)} characters, and ${listing.model} has ${count(listing.budget)}. Loaded together, ${plural(listing.names_only.length, 'skill')} would be listed by name alone: ${firstOf(listing.names_only, NAMES_SHOWN)}.`,
  ];
  return [
    table(terminal, columnsOf(status), skills),
    '',
    ...notes.flatMap((note) => (note ? wrap(terminal, note, 0, 2) : [])),
    '',
    paint(terminal, 'bold', wrap(terminal, `Next: ${next.text}`, 0, 2)),
    ...(next.command ? [`  ${verbatim(next.command)}`] : []),
  ].join('\n');
}

export function renderStatusMarkdown(status: Status): string {
  const columns = columnsOf(status);
  const rows = status.skills.map((row) => columns.map(({ text }) => text(row)));
  const titles = columns.map(({ title }) => title);
  return `${markdownTable(titles, rows, literal)}\n\n${literal(legend(status))}`;
}
