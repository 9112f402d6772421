import type { GroupResult, ModelCell, ModelColumn } from '../../model/model-group.ts';
import { groupOptions } from '../../model/model-name.ts';
import { changed } from '../../model/request.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { groupBy } from '../../stats/summary.ts';
import { excerpt, plural } from '../../system/text.ts';
import { answerOf, type NextStep } from '../answer.ts';
import { requestOf } from '../commands.ts';
import { editSentences } from '../edit-answer.ts';
import { andOtherCases, listed } from '../format.ts';
import { baselineSentence } from '../leading-sentence.ts';

const LONGEST_CAUSE = 300;
const FAULTS_SHOWN = 6;

/** What stopped, failed a gate or went unmeasured. What is true of several models is said once. */
export function notesOf({ models }: GroupResult, labels: Map<string, string>): string[] {
  const notes = models.flatMap(({ name, scorecard }) => troublesOf(scorecard, labels).map((text) => ({ name, text })));
  return groupBy(notes, ({ text }) => text).map((same) => {
    const [{ text }] = same;
    return same.length === models.length ? text : `On ${listed(same.map(({ name }) => name))}: ${text}`;
  });
}

function troublesOf(card: Scorecard, labels: Map<string, string>): string[] {
  const { criteria, stop, cases, comparison } = card;
  const faults = criteria.flatMap(({ severity, passed, evidence }) => (severity === 'hard' && !passed ? evidence : []));
  const unshown = faults.length - FAULTS_SHOWN;
  const gates = [
    ...faults.slice(0, FAULTS_SHOWN).map((fault) => `Failed gate: ${excerpt(String(fault), LONGEST_CAUSE)}`),
    ...(unshown > 0 ? [`And ${plural(unshown, 'more fault')}, which a model's own report lists.`] : []),
  ];
  if (cases.length === 0) return [...answerOf(card).opening, ...gates];
  if (stop) return [...gates, `Stopped early. ${stop.message}`];
  const undecided = cases.flatMap(({ id, verdict, reason, status }) => (verdict ? [] : { id, why: reason ?? status }));
  const unmeasured = groupBy(undecided, ({ why }) => why).map(
    ([{ id, why }, ...others]) =>
      `No verdict for ${andOtherCases(labels.get(id) ?? id, others)}. ${excerpt(why, LONGEST_CAUSE)}`,
  );
  const lost = cases.flatMap(({ verdict, arms }) => (verdict ? Object.values(arms) : [])).some((arm) => arm?.errors);
  const bars = [comparison ?? [], comparison?.skills ?? []].flat().map(({ min_delta }) => min_delta);
  const bar = bars.includes('below') ? 'is' : bars.includes('straddled') && 'may be';
  return [
    ...gates,
    ...(comparison ? editSentences(comparison) : []).flatMap(({ text, tone }) =>
      tone === 'bad' || tone === 'warn' ? text : [],
    ),
    ...[baselineSentence(comparison ?? {}) ?? []].flat(),
    ...unmeasured,
    ...(lost ? ['Some trials were not measured.'] : []),
    ...(bar ? [`The difference ${bar} below --min-delta.`] : []),
  ];
}

/** What needs attention first, on whichever model. */
const TROUBLES: ((cell: ModelCell) => boolean)[] = [
  ({ effect }) => effect === 'never-loaded',
  ({ effect }) => effect === 'hurts' || effect === 'worse',
  ({ verdict }) => verdict === 'FAIL',
  ({ verdict }) => verdict === null,
  ({ verdict }) => verdict === 'PARTIAL',
];

/** The next step of the model that most needs one. Where it is not one model's own, its command is for them all. */
export function nextStepOf(result: GroupResult): NextStep {
  const { models, skills } = result;
  const where = (holds: (card: Scorecard) => unknown): ModelColumn | undefined =>
    models.find(({ scorecard }) => holds(scorecard));
  const inCells = (holds: (cell: ModelCell) => boolean): ModelColumn | undefined =>
    models.find((_, index) => skills.some(({ cells }) => cells[index] && holds(cells[index])));
  const forAll = ({ scorecard }: ModelColumn): NextStep => {
    const own = requestOf(scorecard);
    const request = changed(own, groupOptions(result, own));
    return answerOf({ ...scorecard, run_id: result.run_id, request }).next;
  };

  const stopped = where(({ stop }) => stop?.needed_usd) ?? where(({ stop }) => stop);
  if (stopped) return forAll(stopped);
  const troubled =
    where(({ hard_gates_passed }) => !hard_gates_passed) ??
    TROUBLES.map(inCells).find(Boolean) ??
    where(({ complete }) => !complete);
  const column = troubled ?? inCells(({ effect }) => effect === 'inconclusive') ?? models[0];
  if (!column) throw new Error('A run needs a model.');
  const own = answerOf(column.scorecard).next;
  const isShared = models.every(({ scorecard }) => answerOf(scorecard).next.text === own.text);
  if (own.cases.length === 0 && (isShared || !troubled)) return forAll(column);
  return { ...own, text: `On ${column.name}: ${own.text}` };
}
