import type { GroupResult } from '../../model/model-group.ts';
import { REHEARSAL_NOTICE } from '../answer.ts';
import { codeSpan, literal, markdownTable } from '../markdown-text.ts';
import { groupView, type Line } from './view.ts';

/** A pull request's comment may have 65,536 characters. */
const LONGEST = 60_000;
const CASES_SHOWN = 60;

/** A summary of a run on several models, for a CI job or a pull request. */
export function renderGroupMarkdown(result: GroupResult): string {
  const view = groupView(result);
  const names = result.models.map(({ name }) => literal(name));
  const row = ({ label, cells }: Line, mark = ''): string[] =>
    [label, ...cells.map(({ text }) => text)].map((text) => mark + literal(text) + mark);
  const grid = (title: string, rows: string[][]): string =>
    rows.length > 0 ? markdownTable([title, ...names], rows, (text) => text) : '';
  const bullets = (items: string[]): string => items.map((item) => `- ${literal(item)}`).join('\n');
  const short = view.cases.filter(({ passesEverywhere }) => !passesEverywhere);
  const whole = [
    `## Skill Lab: ${literal(view.title)}`,
    result.scripted && `> ${REHEARSAL_NOTICE}`,
    view.answers.map(({ label, lines }) => `- **${literal(label)}**: ${literal(lines.join(' '))}`).join('\n'),
    `**Next:** ${literal(view.next.text)} ${view.next.command ? codeSpan(view.next.command) : ''}`,
    bullets(view.notes),
    grid(
      'Skill',
      view.table.flatMap(([head, ...figures]) => [row(head, '**'), ...figures.map((line) => row(line))]),
    ),
    grid(
      'Case',
      short.slice(0, CASES_SHOWN).map((line) => row(line)),
    ),
    short.length > CASES_SHOWN && `And ${short.length - CASES_SHOWN} more, in the full report.`,
    bullets(view.facts),
  ]
    .filter(Boolean)
    .join('\n\n');
  if (whole.length <= LONGEST) return `${whole}\n`;
  return `${whole.slice(0, whole.lastIndexOf('\n', LONGEST))}\n\nThe rest is in the full report.\n`;
}
