import type { RunComparison, SkillComparison } from '../model/comparison.ts';
import { REHEARSAL_NOTICE } from './answer.ts';
import { comparisonFacts, comparisonLists } from './comparison-notes.ts';
import { changeLines, changesOf } from './edit-answer.ts';
import { costInUse, neverLoaded, skillStatement } from './estimate-text.ts';
import { percent } from './format.ts';
import type { Item } from './items.ts';
import { leadingSentence, minDeltaSentence, skillLabel } from './leading-sentence.ts';
import { renderProblems } from './problems.ts';
import { renderAttention } from './terminal-lists.ts';
import { type Column, figures, inert, paint, paragraphs, type Terminal, table, wrap } from './terminal-text.ts';

/** What `compare <run> <run>` prints. `names` has the cases of both runs. */
export function renderRunComparison(result: RunComparison, names: Map<string, string>, terminal: Terminal): string {
  const { comparison, decision } = result;
  const columns: Column<SkillComparison>[] = [
    { title: 'Skill', text: (skill) => skillLabel(skill, comparison) },
    {
      title: 'Result',
      text: (skill) => (neverLoaded(skill) ? 'Never loaded' : skillStatement(skill, comparison).result),
    },
    figures('Now', ({ score }) => percent(score.with)),
    figures('Before', ({ score }) => percent(score.baseline)),
    figures('Cases', ({ paired }) => paired),
  ];
  const said = (ids: string[], what: string): Item[] => ids.map((id) => ({ text: `${names.get(id) ?? id}: ${what}` }));
  const unloaded = new Set(comparison.skills.filter(neverLoaded).flatMap(({ cases }) => cases));
  const lists = [
    { title: 'Hooks that broke', items: said(result.broken_hooks, 'passed, and now fails') },
    ...comparisonLists(comparison, names, unloaded),
    {
      title: 'Not compared',
      items: [
        ...said(result.only_in_old, 'only in the old run'),
        ...said(result.only_in_new, 'only in the new run'),
        ...said(result.changed, 'its task or its graders changed'),
        ...comparison.unpaired.flatMap(({ id, reason }) => said([id], reason)),
      ],
    },
  ];
  const qualifiers = [
    ...changeLines(changesOf(comparison), names),
    minDeltaSentence(comparison, decision.min_delta, unloaded.size > 0),
    ...comparison.skills.map((skill) => {
      const cost = costInUse(skill, comparison.baseline);
      return cost && comparison.skills.length > 1 ? `${skillLabel(skill, comparison)}. ${cost}` : cost;
    }),
    ...comparisonFacts(result),
  ];
  return paragraphs([
    `Old: ${inert(result.old_run)}\nNew: ${inert(result.new_run)}`,
    result.scripted && paint(terminal, 'yellow', wrap(terminal, REHEARSAL_NOTICE)),
    result.warnings.length > 0 && renderProblems(result.warnings, 'warning', terminal),
    [
      paint(terminal, 'bold', wrap(terminal, leadingSentence(comparison))),
      ...qualifiers.flatMap((line) => (line ? wrap(terminal, line) : [])),
    ],
    comparison.gate !== null && comparison.skills.length > 1 && table(terminal, columns, comparison.skills),
    ...lists.filter(({ items }) => items.length > 0).map((list) => renderAttention(list, terminal)),
  ]);
}
