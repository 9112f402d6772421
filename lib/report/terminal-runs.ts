import type { RunComparison, SkillComparison } from '../model/comparison.ts';
import { comparisonLists } from './comparison-notes.ts';
import { percent, points, span } from './format.ts';
import { skillLabel } from './leading-sentence.ts';
import { renderProblems } from './problems.ts';
import { REHEARSAL_NOTICE, renderAnswer, renderAttention } from './terminal-comparison.ts';
import { type Column, inert, paint, type Terminal, table, wrap } from './terminal-text.ts';

/** What `compare <run> <run>` prints. */
export function renderRunComparison(result: RunComparison, terminal: Terminal): string {
  const { comparison } = result;
  const columns: Column<SkillComparison>[] = [
    { title: 'Skill', text: (skill) => skillLabel(skill, comparison) },
    { title: 'Cases', right: true, text: ({ paired }) => String(paired) },
    { title: 'NEW', right: true, text: ({ score }) => percent(score.with) },
    { title: 'OLD', right: true, text: ({ score }) => percent(score.baseline) },
    { title: 'Δ', right: true, text: ({ delta }) => points(delta) },
    { title: 'Interval', right: true, text: ({ interval }) => span(interval) },
    { title: 'Verdict', text: ({ verdict }) => verdict ?? 'not compared' },
  ];
  const said = (ids: string[], what: string): { text: string }[] => ids.map((id) => ({ text: `${id}: ${what}` }));
  const lists = [
    { title: 'Hooks that broke', items: said(result.broken_hooks, 'passed, and now fails') },
    ...comparisonLists(comparison, (id) => id),
    {
      title: 'Not compared',
      items: [
        ...said(result.only_in_old, 'only in the old run'),
        ...said(result.only_in_new, 'only in the new run'),
        ...said(result.changed, 'its task or its graders changed'),
        ...comparison.unpaired.map(({ id, reason }) => ({ text: `${id}: ${reason}` })),
      ],
    },
  ];
  return [
    `Old: ${inert(result.old_run)}\nNew: ${inert(result.new_run)}`,
    result.scripted && paint(terminal, 'yellow', wrap(terminal, REHEARSAL_NOTICE)),
    result.warnings.length > 0 && renderProblems(result.warnings, 'warning', terminal),
    renderAnswer(comparison, result.decision, terminal),
    comparison.gate !== null && table(terminal, columns, comparison.skills),
    ...lists.filter(({ items }) => items.length > 0).map((list) => renderAttention(list, terminal)),
  ]
    .filter(Boolean)
    .join('\n\n');
}
