import { isProbe } from '../model/actions.ts';
import type { CaseResult, CaseVerdict, TrialResult } from '../model/case-result.ts';
import type { SkillComparison } from '../model/comparison.ts';
import type { GroupRecord, GroupResult, ModelCell, ModelColumn, ModelRow } from '../model/model-group.ts';
import { groupBy, known, mean, sum, sumOrUnknown } from '../stats/summary.ts';
import { skillKey } from './comparison.ts';

/** Sets the scorecards of several models side by side. It tests nothing anew: each figure is one of theirs. */
export function groupResultOf(record: GroupRecord, models: ModelColumn[]): GroupResult {
  const cards = models.map(({ scorecard }) => scorecard);
  const rows = groupBy(
    cards.flatMap(({ cases }) => cases),
    skillKey,
  );
  return {
    ...record,
    complete: cards.every(({ complete }) => complete),
    cost_usd: sumOrUnknown(cards.map(({ cost_usd }) => cost_usd)),
    known_cost_usd: sum(cards.map(({ known_cost_usd }) => known_cost_usd)),
    duration_ms: sum(cards.map(({ duration_ms }) => duration_ms)),
    skills: rows.map((cases) => rowOf(cases, models)),
    models,
  };
}

function rowOf(all: [CaseResult, ...CaseResult[]], models: ModelColumn[]): ModelRow {
  const [{ target, subject, action }] = all;
  const ids = new Set(all.map(({ id }) => id));
  const cells = models.map((column) => cellOf(column, ids));
  const passing = cells.filter(
    ({ verdict }, index) => verdict === 'PASS' && models[index]?.scorecard.hard_gates_passed,
  );
  // What is free, as a rehearsal and a hook test are, says nothing of a model's price.
  const [cheapest] = passing.filter(({ cost_usd }) => cost_usd).sort((a, b) => (a.cost_usd ?? 0) - (b.cost_usd ?? 0));
  return {
    target,
    subject,
    probes: isProbe(action),
    cases: [...ids],
    cells,
    passing: passing.map(({ model }) => model),
    cheapest: cheapest?.model ?? null,
  };
}

function cellOf({ name, scorecard }: ModelColumn, ids: Set<string>): ModelCell {
  const cases = scorecard.cases.filter(({ id }) => ids.has(id));
  const compared = scorecard.comparison?.skills.find((skill) => skill.cases.some((id) => ids.has(id)));
  const unmeasured = ids.size - cases.filter((each) => each.verdict).length;
  const verdict = lowestVerdict(cases, unmeasured);
  const effect = effectOf(cases, verdict, compared, scorecard.comparison?.baseline === 'old');
  const credited = effect && effect !== 'never-loaded' ? compared : undefined;
  // A mean of some of the cases would be read against the other models' means of all of them.
  const whole = unmeasured === 0 ? cases : [];
  return {
    model: name,
    verdict,
    passed: cases.filter((each) => each.verdict === 'PASS').length,
    unmeasured,
    effect,
    score: mean(known(whole.map(({ arms }) => arms.with.score))),
    baseline_score: unmeasured === 0 && compared?.paired === ids.size ? compared.score.baseline : null,
    delta: credited?.delta ?? null,
    interval: credited?.interval ?? null,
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

function effectOf(
  cases: CaseResult[],
  verdict: CaseVerdict | null,
  compared: SkillComparison | undefined,
  againstOld: boolean,
): ModelCell['effect'] {
  if (!compared?.verdict) return null;
  const wantSkill = cases.filter(({ selection }) => !selection.some(({ expect }) => expect === 'quiet'));
  if (compared.verdict === 'worse' && compared.firing?.fired.trials !== 0) return againstOld ? 'worse' : 'hurts';
  if (compared.findings.includes('never-fired')) return 'never-loaded';
  if (againstOld) return compared.verdict;
  if (compared.verdict === 'worse') return 'hurts';
  if (verdict === 'PASS' && wantSkill.length > 0 && wantSkill.every(({ no_gain }) => no_gain)) return 'not-needed';
  return compared.verdict === 'better' ? 'helps' : 'inconclusive';
}

/** Null if the figure of any measured trial is unknown. */
function perTrial(cases: CaseResult[], figure: (trial: TrialResult) => number | null): number | null {
  const byCase = cases.map(({ arms }) => arms.with.trials.filter(({ score }) => score !== null).map(figure));
  return byCase.flat().includes(null) ? null : mean(known(byCase.map((values) => mean(known(values)))));
}
