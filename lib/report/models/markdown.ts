import type { GroupResult } from '../../model/model-group.ts';
import { REHEARSAL_NOTICE } from '../answer.ts';
import { more, ROWS_SHOWN, withinComment } from '../markdown.ts';
import { codeSpan, literal, markdownTable } from '../markdown-text.ts';
import { groupView, type Line } from './view.ts';

/** A summary of a run on several models, for a CI job or a pull request. */
export function renderGroupMarkdown(result: GroupResult): string {
  const view = groupView(result);
  const names = result.models.map(({ name }) => literal(name));
  const row = ({ label, cells }: Line, mark = ''): string[] =>
    [label, ...cells.map(({ text }) => text)].map((text) => mark + literal(text) + mark);
  const grid = (title: string, rows: string[][]): string =>
    rows.length > 0 ? markdownTable([title, ...names], rows, (text) => text) : '';
  const bullets = (items: string[]): string => items.map((item) => `- ${literal(item)}`).join('\n');
  const skills = view.table.flatMap(([head, ...figures]) => [row(head, '**'), ...figures.map((line) => row(line))]);
  const short = view.cases.filter(({ passesEverywhere }) => !passesEverywhere).map((line) => row(line));
  return withinComment([
    `## Skill Lab: ${literal(view.title)}`,
    result.scripted && `> ${REHEARSAL_NOTICE}`,
    view.answers.map(({ label, lines }) => `- **${literal(label)}**: ${literal(lines.join(' '))}`).join('\n'),
    `**Next:** ${literal(view.next.text)} ${view.next.command ? codeSpan(view.next.command) : ''}`,
    bullets(view.notes),
    grid('Skill', skills),
    grid('Case', short.slice(0, ROWS_SHOWN)),
    ...more(short.length - ROWS_SHOWN),
    bullets(view.facts),
  ]);
}
