import type { CaseResult, CaseVerdict, TrialResult } from '../../model/case-result.ts';
import type { GroupRecord, GroupResult, ModelCell, ModelColumn, ModelRow } from '../../model/model-group.ts';
import { groupBy, known, mean, sum, sumOrUnknown } from '../../stats/summary.ts';
import { wantsItsSubject } from '../loading.ts';
import { type SkillAnswer, skillAnswers } from '../skill-answer.ts';

/** What one model's own report says of one skill. */
interface Finding {
  column: ModelColumn;
  answer: SkillAnswer;
}

/** Sets the scorecards of several models side by side. It tests nothing anew, so it agrees with each one's own report. */
export function groupResultOf(record: GroupRecord, models: ModelColumn[]): GroupResult {
  const cards = models.map(({ scorecard }) => scorecard);
  const findings = models.flatMap((column) => skillAnswers(column.scorecard).map((answer) => ({ column, answer })));
  const rows = groupBy(findings, ({ answer }) => JSON.stringify([answer.target, answer.subject, answer.probes]));
  return {
    ...record,
    complete: cards.every(({ complete }) => complete),
    cost_usd: sumOrUnknown(cards.map(({ cost_usd }) => cost_usd)),
    known_cost_usd: sum(cards.map(({ known_cost_usd }) => known_cost_usd)),
    duration_ms: sum(cards.map(({ duration_ms }) => duration_ms)),
    skills: rows.map((found) => rowOf(found, models)),
    models,
  };
}

function rowOf(found: [Finding, ...Finding[]], models: ModelColumn[]): ModelRow {
  const { label, target, subject, probes } = found[0].answer;
  const ids = new Set(found.flatMap(({ answer }) => answer.cases));
  const cells = models.map((column) => cellOf(column, ids, found.find((each) => each.column === column)?.answer));
  const passing = cells.filter(
    ({ verdict }, index) => verdict === 'PASS' && models[index]?.scorecard.hard_gates_passed,
  );
  // What is free, as a rehearsal and a hook test are, says nothing of a model's price.
  const [cheapest] = passing.filter(({ cost_usd }) => cost_usd).sort((a, b) => (a.cost_usd ?? 0) - (b.cost_usd ?? 0));
  return {
    label,
    target,
    subject,
    probes,
    cases: [...ids],
    cells,
    passing: passing.map(({ model }) => model),
    cheapest: cheapest?.model ?? null,
  };
}

function cellOf({ name, scorecard }: ModelColumn, ids: Set<string>, answer: SkillAnswer | undefined): ModelCell {
  const cases = scorecard.cases.filter(({ id }) => ids.has(id));
  const unmeasured = ids.size - cases.filter((each) => each.verdict).length;
  const verdict = lowestVerdict(cases, unmeasured);
  // A mean of some of the cases would be read against the other models' means of all of them.
  const [whole, scores] = unmeasured === 0 ? [cases, answer] : [[], undefined];
  return {
    model: name,
    verdict,
    passed: cases.filter((each) => each.verdict === 'PASS').length,
    unmeasured,
    effect: answer
      ? effectOf(answer, verdict === 'PASS' && passesAsWellWithout(cases), scorecard.comparison?.baseline === 'old')
      : null,
    score: scores?.score ?? null,
    baseline_score: scores?.baseline ?? null,
    delta: answer?.delta ?? null,
    interval: answer?.interval ?? null,
    cost_usd: perTrial(whole, (trial) => trial.cost_usd),
    tokens: perTrial(whole, (trial) => trial.tokens),
  };
}

function lowestVerdict(cases: CaseResult[], unmeasured: number): CaseVerdict | null {
  const has = (wanted: CaseVerdict): boolean => cases.some(({ verdict }) => verdict === wanted);
  if (has('FAIL')) return 'FAIL';
  if (unmeasured > 0) return null;
  return has('PARTIAL') ? 'PARTIAL' : 'PASS';
}

function passesAsWellWithout(cases: CaseResult[]): boolean {
  const wanted = cases.filter(wantsItsSubject);
  return wanted.length > 0 && wanted.every(({ no_gain }) => no_gain);
}

function effectOf({ kind }: SkillAnswer, isNeedless: boolean, againstOld: boolean): ModelCell['effect'] {
  if (kind === 'never-loaded' || kind === 'unchanged') return kind;
  if (kind === 'better') return againstOld ? 'better' : 'helps';
  if (kind === 'worse') return againstOld ? 'worse' : 'hurts';
  if (kind !== 'unclear') return null;
  return isNeedless && !againstOld ? 'not-needed' : 'inconclusive';
}

/** Null if the figure of any measured trial is unknown. */
function perTrial(cases: CaseResult[], figure: (trial: TrialResult) => number | null): number | null {
  const byCase = cases.map(({ arms }) => arms.with.trials.filter(({ score }) => score !== null).map(figure));
  return byCase.flat().includes(null) ? null : mean(known(byCase.map((values) => mean(known(values)))));
}
