import { totalled } from '../model/actions.ts';
import { type CaseResult, trialsOf } from '../model/case-result.ts';
import { DEFAULT_DECISION, type Decision, decidingCases, isLeftUnknown, lacksEvidence } from '../model/comparison.ts';
import type { Criterion, Scorecard, Totals } from '../model/scorecard.ts';
import { average, known, mean, median } from '../stats/summary.ts';
import { aggregatesOf } from './aggregates.ts';
import { compareCases } from './comparison.ts';
import { untestedParts } from './coverage.ts';
import { caseCriterion, caseGates, withId } from './gates.ts';
import { distinctTrials } from './pairs.ts';
import { routingOf } from './routing.ts';
import { suiteQualityOf } from './suite-quality.ts';

type Derived =
  | 'format_version'
  | 'complete'
  | 'stop_reason'
  | 'overall_score'
  | 'hard_gates_passed'
  | 'criteria'
  | 'best_checkpoint'
  | 'remaining_human_review_points'
  | 'totals'
  | 'aggregates'
  | 'untested'
  | 'suite_quality'
  | 'routing'
  | 'comparison';

/** What a run knows of itself. All the rest of a scorecard follows from this, so shards can be merged by joining their cases. */
export type RunFacts = Omit<Scorecard, Derived | 'decision'> & {
  decision?: Decision;
  /** The gates that do not follow from the cases. */
  gates: Criterion[];
};

export function buildScorecard({ gates, decision = DEFAULT_DECISION, ...facts }: RunFacts): Scorecard {
  const { cases } = facts;
  const criteria = [...gates, ...caseGates(cases), ...cases.map(caseCriterion)];
  const totals = totalsOf(cases);
  const gatesHeld = criteria.every(({ severity, passed }) => severity !== 'hard' || passed);
  const comparison = compareCases(cases, decision);
  const isOpen = comparison !== null && isLeftUnknown(comparison);
  const hasCases = cases.length + (facts.not_run?.length ?? 0) > 0;
  const complete = hasCases && facts.problems.length === 0 && cases.every(isFullyMeasured) && !isOpen;
  const stopReason = ((): Scorecard['stop_reason'] => {
    if (!gatesHeld) return 'hard_gate_failed';
    if (!hasCases) return 'untested';
    if (!complete) return facts.stop?.reason ?? 'error';
    const held =
      comparison?.gate !== 'failed' &&
      comparison?.gate !== 'undecided' &&
      !lacksEvidence({ ...facts, comparison, decision });
    return held && decidingCases(cases, decision).every(({ verdict }) => verdict === 'PASS')
      ? 'passed'
      : 'below_threshold';
  })();
  const { run_id, skill_name, scripted, ...rest } = facts;
  return {
    format_version: 1,
    run_id,
    skill_name,
    scripted,
    complete,
    stop_reason: stopReason,
    overall_score: totals.mean,
    hard_gates_passed: gatesHeld,
    totals,
    comparison,
    decision,
    criteria,
    best_checkpoint: null,
    remaining_human_review_points: cases.flatMap((each) => each.review_points.map((point) => withId(each, point))),
    ...rest,
    untested: untestedParts(facts.provenance, cases),
    suite_quality: suiteQualityOf(cases),
    routing: routingOf(cases),
    aggregates: aggregatesOf(totalled(cases)),
    stop: complete ? null : facts.stop,
  };
}

export function isFullyMeasured(result: CaseResult): boolean {
  return result.status === 'measured' && trialsOf(result).every(({ score }) => score !== null);
}

export function totalsOf(cases: CaseResult[]): Totals {
  // Whether a case has a verdict can depend on its score, so a case without one counts too.
  const arms = totalled(cases).map((each) => each.arms.with);
  const scores = known(arms.map(({ score }) => score));
  const tried = arms.filter((arm) => arm.trials.length > 0);
  const meanAt = (end: 0 | 1): number => average(tried.map(({ range, score }) => range?.[end] ?? score ?? end));
  const count = (wanted: CaseResult['verdict']): number => cases.filter(({ verdict }) => verdict === wanted).length;
  const trials = cases.flatMap(distinctTrials);
  return {
    cases: cases.length,
    passed: count('PASS'),
    partial: count('PARTIAL'),
    failed: count('FAIL'),
    errors: count(null),
    min: scores.length > 0 ? Math.min(...scores) : null,
    max: scores.length > 0 ? Math.max(...scores) : null,
    mean: mean(scores),
    median: median(scores),
    range: tried.some(({ range }) => range) ? [meanAt(0), meanAt(1)] : undefined,
    trials: trials.length,
    reused: trials.filter(({ reused }) => reused).length,
  };
}
