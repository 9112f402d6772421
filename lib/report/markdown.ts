import { withoutProbes } from '../model/actions.ts';
import type { CaseResult } from '../model/case-result.ts';
import { lossesIn, uncomparedIn, untestedIn } from '../model/comparison.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { type Answer, answerOf, type SkillAnswer } from './answer.ts';
import { caseColumns, resultOf } from './case-columns.ts';
import { comparisonFacts } from './comparison-notes.ts';
import { changeLines } from './edit-answer.ts';
import { byScore, promptHint } from './format.ts';
import type { Attention } from './items.ts';
import { codeSpan, columnTable, literal } from './markdown-text.ts';
import { placeOf } from './problems.ts';
import { routingLists } from './routing.ts';
import { draftedLine, factsLine, listsOf, untestedLine } from './summary.ts';
import { paragraphs } from './terminal-text.ts';

/** A pull request's comment may have 65,536 characters. */
const LONGEST = 60_000;
export const ROWS_SHOWN = 60;
const ITEMS_SHOWN = 10;
const HINT_LENGTH = 50;

export const more = (count: number): string[] => (count > 0 ? [`And ${count} more, in the full report.`] : []);

/** A summary for a CI job or a pull request. */
export function renderMarkdown(card: Scorecard): string {
  const answer = answerOf(card);
  const { counts, next } = answer;
  const cases = withoutProbes(card.cases);
  const problems = card.problems.map((each) => ({ text: `${placeOf(each)}: ${each.message} ${each.fix}` }));
  const skills = answer.skills.filter(({ routine }) => !routine);
  const paragraph = (sentences: (string | null)[]): string => literal(sentences.filter(Boolean).join(' '));
  const lists = [
    { title: 'Files that did not load', items: problems },
    ...listsOf(card),
    ...routingLists(card.routing, answer.names),
  ];
  return withinComment([
    `## Skill Lab: ${literal(card.skill_name)}, ${stateOf(card)}`,
    answer.rehearsal && `> ${answer.rehearsal}`,
    ...answer.opening.map((line) => `**${literal(line)}**`),
    ...changeLines(answer.changes, answer.names).map(literal),
    skills.slice(0, ROWS_SHOWN).map(skillLine).join('\n'),
    ...more(skills.length - ROWS_SHOWN),
    paragraph(answer.notes),
    paragraph([counts.text, counts.probes]),
    `**Next:** ${literal(next.text)}${next.command ? ` ${codeSpan(next.command)}` : ''}`,
    cases.length > 0 && caseTable(cases, card, answer),
    ...lists.flatMap((each) => list(each, next.command)),
    paragraph([
      `${answer.title}.`,
      factsLine(card),
      ...comparisonFacts(card),
      ...draftedLine(card),
      ...untestedLine(card),
    ]),
  ]);
}

export function withinComment(blocks: (string | false | null)[]): string {
  const whole = paragraphs(blocks);
  return `${whole.length > LONGEST ? `${whole.slice(0, whole.lastIndexOf('\n', LONGEST))}\n\nThe rest is in the full report.` : whole}\n`;
}

function stateOf(card: Scorecard): string {
  const { stop_reason, comparison } = card;
  if (comparison && stop_reason !== 'hard_gate_failed') {
    if (lossesIn(comparison, 'proven').length > 0) return 'worse';
    if (lossesIn(comparison, 'suspected').length > 0) return 'loss suspected';
  }
  const isDone = stop_reason === 'passed' || stop_reason === 'below_threshold';
  if (isDone && untestedIn(card).length > 0) return 'an edit is not tested';
  if (isDone && card.cases.length === 0) return 'nothing to run';
  if (stop_reason === 'passed' && uncomparedIn(card).length > 0) return 'not all compared';
  return stop_reason === 'error' ? 'incomplete' : stop_reason.replaceAll('_', ' ');
}

function skillLine({ label, text }: SkillAnswer): string {
  return `- **${literal(label)}**: ${literal(text)}`;
}

/** A command that is the `next` step is printed there alone. */
function list({ title, items }: Attention, next: string | null): string[] {
  const lines = items
    .slice(0, ITEMS_SHOWN)
    .flatMap(({ text, details = [], advice = '', command }) => [
      `- ${literal(text)}`,
      ...details.map((detail) => `  - ${literal(detail)}`),
      ...(command && command !== next ? [`  - ${advice} ${codeSpan(command)}`] : []),
    ]);
  return items.length > 0 ? [`### ${title}`, lines.join('\n'), ...more(items.length - ITEMS_SHOWN)] : [];
}

function caseTable(cases: CaseResult[], card: Scorecard, { names }: Answer): string {
  const columns = [
    { title: 'Case', text: ({ id }: CaseResult) => names.get(id) ?? id },
    { title: 'Prompt', text: (each: CaseResult) => promptHint(each, HINT_LENGTH) },
    { title: 'Result', text: resultOf },
    ...caseColumns(cases, card),
  ];
  return paragraphs([columnTable(columns, byScore(cases).slice(0, ROWS_SHOWN)), ...more(cases.length - ROWS_SHOWN)]);
}
