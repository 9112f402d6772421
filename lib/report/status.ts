import type { Status, StatusRow } from '../model/status.ts';
import { groupBy, sum } from '../stats/summary.ts';
import { plural } from '../system/text.ts';
import { firstOf, listed, NO_VALUE, percent, pointsFor, span } from './format.ts';
import { columnTable, literal } from './markdown-text.ts';
import {
  type Column,
  figures,
  nextLines,
  paragraphs,
  type Style,
  type Terminal,
  table,
  verbatim,
  wrap,
} from './terminal-text.ts';

const REASONS_SHOWN = 5;
const INTERRUPTIONS_SHOWN = 10;
const NAMES_SHOWN = 4;
const STYLES: Record<StatusRow['state'], Style | undefined> = {
  current: 'green',
  stale: 'yellow',
  'never-run': undefined,
  untested: 'dim',
};

const count = (value: number): string => value.toLocaleString('en');
const stateOf = ({ state, unverified }: StatusRow): string => (unverified ? 'unverified' : state.replace('-', ' '));

const rowsOf = ({ skills, plugins }: Status): StatusRow[] => [...skills, ...plugins];
const SUFFIXES = { skill: '', agent: ' (agent)', plugin: ' (other cases)' };

function columnsOf(status: Status): [Column<StatusRow>, ...Column<StatusRow>[]] {
  const several = new Set(rowsOf(status).map(({ target }) => target)).size > 1;
  return [
    {
      title: 'Skill',
      text: ({ name, target, kind }) => `${several && target !== name ? `${target}/` : ''}${name}${SUFFIXES[kind]}`,
    },
    figures('Cases', ({ cases, measured }) =>
      measured > 0 && measured < cases ? `${measured} of ${cases}` : `${cases}`,
    ),
    figures('Score', ({ score }) => percent(score)),
    figures('Gain', ({ gain, gain_interval: interval, gain_verdict: verdict, gain_partial }) =>
      interval ? `${pointsFor(verdict, gain)} (${span(interval, verdict)})${gain_partial ? '*' : ''}` : NO_VALUE,
    ),
    { title: 'State', text: stateOf, style: ({ state }) => STYLES[state] },
    figures('Desc.', (row) => (row.kind === 'plugin' ? NO_VALUE : count(row.description_tokens))),
    figures('Body', (row) => (row.kind === 'plugin' ? NO_VALUE : count(row.body_tokens))),
    ...(status.usage ? [figures<StatusRow>('Uses', ({ uses }) => (uses === undefined ? NO_VALUE : count(uses)))] : []),
  ];
}

/** What the table's figures are. */
function legend(status: Status): string {
  const [skills, { usage }] = [rowsOf(status), status];
  const models = groupBy(
    skills.filter(({ model }) => model),
    ({ model }) => model ?? '',
  ).sort((a, b) => b.length - a.length);
  const on = models.map((rows, index) => `${rows[0].model}${index > 0 ? ` (${namesOf(rows, status)})` : ''}`);
  return [
    on.length > 0 && `Scores are on ${listed(on)}.`,
    skills.some(({ gain }) => gain !== null) && 'Gains are in points, with their likely range.',
    skills.some((row) => row.gain_partial) && 'One with * is over only the cases that ran without the skill too.',
    `Desc. and Body are estimated tokens: the descriptions take ${count(sum(skills.map((row) => row.description_tokens)))} in every conversation.`,
    usage &&
      `Uses are in the ${plural(usage.conversations, 'conversation')} that Claude Code has kept${usage.since ? `, since ${usage.since.slice(0, 10)}` : ''}.`,
    usage?.unreadable.length && `${usage.unreadable.length} more could not be read: --json names them.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function namesOf(rows: StatusRow[], status: Status): string {
  return firstOf(rows.map(columnsOf(status)[0].text), NAMES_SHOWN);
}

export function renderStatus(status: Status, terminal: Terminal): string {
  const [skills, { listing, next }] = [rowsOf(status), status];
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
    listing?.names_only.length &&
      `The descriptions overflow the listing: with the host's own skills they take about ${count(listing.characters)} characters, and ${listing.model} has ${count(listing.budget)}. Loaded together, ${plural(listing.names_only.length, 'skill')} would be listed by name alone: ${firstOf(listing.names_only, NAMES_SHOWN)}.`,
  ];
  return paragraphs([
    table(terminal, columnsOf(status), skills),
    notes.map((note) => note && wrap(terminal, note, 0, 2)),
    interruptions(status, terminal),
    nextLines(next, terminal),
  ]);
}

function interruptions({ usage }: Status, terminal: Terminal): string[] {
  const all = usage?.interrupted ?? [];
  if (all.length === 0) return [];
  const rest = all.length > INTERRUPTIONS_SHOWN ? ` These are the latest of ${all.length}, and --json has all.` : '';
  return [
    wrap(terminal, `You interrupted these. Each command shows the case that the turn would make.${rest}`, 0, 2),
    ...all
      .slice(0, INTERRUPTIONS_SHOWN)
      .flatMap(({ skill, at, command }) => [
        wrap(terminal, `${skill}, ${at.slice(0, 10)}`, 2),
        `    ${verbatim(command)}`,
      ]),
  ];
}

export function renderStatusMarkdown(status: Status): string {
  return `${columnTable(columnsOf(status), rowsOf(status))}\n\n${literal(legend(status))}`;
}
