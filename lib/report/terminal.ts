import { withoutProbes } from '../model/actions.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { plural } from '../system/text.ts';
import { answerOf, type SkillAnswer, type Tone } from './answer.ts';
import { commandLine, storeFlags } from './commands.ts';
import { comparisonFacts } from './comparison-notes.ts';
import { changeLines } from './edit-answer.ts';
import { withoutCommand } from './items.ts';
import { renderProblems } from './problems.ts';
import { renderRouting, routingLists } from './routing.ts';
import { agentLines, draftedLine, factsLine, listsOf, scoresLine, untestedLine } from './summary.ts';
import { renderAttention, renderBriefly } from './terminal-lists.ts';
import { caseTable } from './terminal-table.ts';
import {
  inert,
  nextLines,
  paint,
  paragraphs,
  type Style,
  type Terminal,
  verbatim,
  widthOf,
  wrap,
} from './terminal-text.ts';

export const TONE_STYLES: Record<Tone, Style> = { good: 'green', warn: 'yellow', bad: 'red', neutral: 'bold' };
/** Beyond this many skills, a short report counts those that are well. */
const SKILLS_SHOWN = 12;
/** A longer name does not push the other skills' lines along with its own. */
const WIDEST_LABEL = 24;

export interface Detail {
  verbose?: boolean;
  /** Whether `report` finds the run without its id. */
  isLatest?: boolean;
}

/** The answer, one table, what is flagged, and the next step. `location` is the run's folder, as the user should see it. */
export function renderScorecard(
  card: Scorecard,
  location: string,
  terminal: Terminal,
  { verbose = false, isLatest = true }: Detail = {},
): string {
  const answer = answerOf(card);
  const { counts, next } = answer;
  const sentences = (texts: (string | null)[]): string[] =>
    texts.flatMap((text) => (text ? wrap(terminal, text, 0, 2) : []));
  // Probes have the routing report, and are kept out of the other cases' table.
  const cases = withoutProbes(card.cases);
  const lists = listsOf(card).map((list) => withoutCommand(list, next.command));
  const closing = [...draftedLine(card), ...untestedLine(card)];
  const inFull = () => [
    sentences([...scoresLine(card), factsLine(card), ...comparisonFacts(card), ...agentLines(card), ...closing]),
    ...lists.map((list) => renderAttention(list, terminal)),
    card.routing && renderRouting(card.routing, answer.names, terminal),
  ];
  const inShort = () => [
    ...[...lists, ...routingLists(card.routing, answer.names)].flatMap((list) => renderBriefly(list, terminal)),
    ...sentences(closing),
  ];
  return paragraphs([
    [
      paint(terminal, 'bold', wrap(terminal, answer.title, 0, 2)),
      answer.rehearsal && paint(terminal, 'yellow', wrap(terminal, answer.rehearsal)),
    ],
    [
      ...sentences(answer.opening).map((line) => paint(terminal, 'bold', line)),
      ...changeLines(answer.changes, answer.names).map((line) => wrap(terminal, line, 2, 4)),
      ...skillLines(answer.skills, terminal, verbose),
      ...sentences(answer.notes),
    ],
    card.problems.length > 0 && renderProblems(card.problems, 'error', terminal),
    sentences([counts.text, counts.probes]),
    cases.length > 0 && caseTable(cases, card, answer.names, terminal, verbose),
    ...(verbose ? inFull() : [inShort()]),
    [
      ...nextLines(next, terminal),
      card.totals.trials > 0 && detailsLine(card, isLatest),
      `Scorecard: ${inert(location)}/scorecard.json`,
    ],
  ]);
}

function skillLines(skills: SkillAnswer[], terminal: Terminal, verbose: boolean): string[] {
  const told = skills.filter(({ routine }) => !routine);
  const isWell = ({ kind, caveat }: SkillAnswer): boolean => !caveat && (kind === 'passes' || kind === 'unchanged');
  const shown = verbose || told.length <= SKILLS_SHOWN ? told : told.filter((skill) => !isWell(skill));
  const widths = shown.map(({ label }) => widthOf(inert(label)));
  const column = Math.max(0, ...widths.filter((width) => width <= WIDEST_LABEL)) + 2;
  const lines = shown.map(({ label, text, result, tone }, index) => {
    const width = widths[index] ?? 0;
    const start = width < column - 1 ? ' '.repeat(column - width) : `\n${' '.repeat(column)}`;
    const rest = wrap(terminal, text, column).trimStart();
    return inert(label) + start + rest.replace(result, paint(terminal, TONE_STYLES[tone], result));
  });
  const well = told.length - shown.length;
  return well > 0 ? [...lines, `Passing or unchanged: ${plural(well, 'skill')}, which --verbose lists.`] : lines;
}

function detailsLine(card: Scorecard, isLatest: boolean): string {
  const command = commandLine('report', ...(isLatest ? [] : [card.run_id]), ...storeFlags(card), '--open');
  return `Details: ${verbatim(command)} (or --verbose, or --case NAME)`;
}
