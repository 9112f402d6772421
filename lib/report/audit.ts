import type { AuditCriterion, AuditScorecard } from '../model/audit.ts';
import { displayPath } from '../system/paths.ts';
import { excerpt, plural } from '../system/text.ts';
import { NO_VALUE } from './format.ts';
import { placeOf } from './problems.ts';
import {
  type Column,
  figures,
  inert,
  paint,
  paragraphs,
  type Style,
  type Terminal,
  table,
  wrap,
} from './terminal-text.ts';

type Subject = AuditScorecard['subjects'][number];

const ACTIONS_SHOWN = 15;
const STYLES: Record<AuditCriterion['status'], Style> = {
  met: 'green',
  partly: 'yellow',
  missing: 'red',
  'n/a': 'dim',
  open: 'bold',
};
const STATUS_WIDTH = 9;

const count = ({ criteria }: Subject, wanted: AuditCriterion['status']): number =>
  criteria.filter(({ status }) => status === wanted).length;
const score = ({ points, out_of }: Subject): string => (points === null ? NO_VALUE : `${points}/${out_of}`);

function criterionLines(each: AuditCriterion, terminal: Terminal): string[] {
  const detail = (text: string): string => wrap(terminal, text, STATUS_WIDTH + 2);
  const by =
    each.decided_by === 'judgement' ? 'Opinion: ' : each.judgeable && each.status !== 'open' ? 'To confirm: ' : '';
  const [at] = each.evidence;
  const title = wrap(terminal, `${each.criterion_id}: ${each.expected}`, STATUS_WIDTH, STATUS_WIDTH + 2).trimStart();
  return [
    paint(terminal, STYLES[each.status], each.status.padEnd(STATUS_WIDTH)) + title,
    ...(each.observed ? [detail(by + excerpt(each.observed, 300))] : []),
    ...(at?.quote ? [detail(`line ${at.line}: "${excerpt(at.quote, 56)}"`)] : []),
  ];
}

function one(subject: Subject, terminal: Terminal): string {
  const result = [subject.points !== null && score(subject), subject.rating].filter(Boolean).join(', ');
  const title = paint(terminal, 'bold', wrap(terminal, `${subject.kind} ${subject.id}${result && `: ${result}`}`));
  const criteria = subject.criteria.flatMap((each) => criterionLines(each, terminal));
  return paragraphs([[title, inert(displayPath(subject.file))], criteria]);
}

function several({ subjects }: AuditScorecard, terminal: Terminal): string {
  const counted = (status: AuditCriterion['status'], title: string): Column<Subject> =>
    figures(title, (each) => count(each, status));
  const share = ({ points, out_of, rating }: Subject): number =>
    rating === 'broken' ? -1 : points !== null && out_of ? points / out_of : 2;
  const columns: Column<Subject>[] = [
    { title: 'Name', text: ({ id }) => id },
    { title: 'Kind', text: ({ kind }) => kind },
    counted('missing', 'Missing'),
    counted('partly', 'Partly'),
    counted('open', 'Open'),
    { title: 'Score', right: true, text: score },
    { title: 'Rating', text: ({ rating }) => rating ?? NO_VALUE },
  ];
  return table(
    terminal,
    columns,
    subjects.toSorted((a, b) => share(a) - share(b)),
  );
}

function actions(card: AuditScorecard, terminal: Terminal): string {
  const lines = card.actions
    .slice(0, ACTIONS_SHOWN)
    .flatMap((each, index) => [
      `  ${index + 1}. ${inert(placeOf(each))} (${each.criterion_id}${each.unconfirmed ? ', to confirm' : ''})`,
      wrap(terminal, `${excerpt(each.observed, 300)} ${each.fix}`, 5),
    ]);
  const more = card.actions.length - ACTIONS_SHOWN;
  return [
    paint(terminal, 'bold', 'Actions, the most useful first'),
    ...lines,
    ...(more > 0 ? [`  The scorecard has ${more} more.`] : []),
  ].join('\n');
}

/** `location` is the audit's folder, as the user should see it. */
export function renderAudit(card: AuditScorecard, location: string, terminal: Terminal): string {
  const [only, ...others] = card.subjects;
  const open = card.subjects.reduce((total, each) => total + count(each, 'open'), 0);
  const skills = [...new Set(card.subjects.map(({ kind }) => `/plugin-curator:audit-${kind}`))].join(' or ');
  const closing =
    open > 0
      ? `Open: ${plural(open, 'criterion', 'criteria')}. There is no score until they are judged, which ${skills} does in Claude Code.`
      : 'An audit reads the text. To measure how it behaves, run `skill-lab evaluate`.';
  return paragraphs([
    only && others.length === 0 ? one(only, terminal) : several(card, terminal),
    card.actions.length > 0 && actions(card, terminal),
    `${wrap(terminal, closing)}\nScorecard: ${inert(location)}/scorecard.json`,
  ]);
}
