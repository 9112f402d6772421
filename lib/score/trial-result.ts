import { isHookTest, isProbe } from '../model/actions.ts';
import type { GraderResult, TrialResult } from '../model/case-result.ts';
import type { PlannedArm, PlannedCase } from '../model/experiment.ts';
import type { Grader, Verdict } from '../model/grader.ts';
import type { GradedTrial } from '../model/measurement.ts';
import { describeRestrictions } from '../model/reason.ts';
import { anyFired, type Failure, failure } from '../model/trial.ts';
import { sum } from '../stats/summary.ts';

export function trialResult(graded: GradedTrial, planned: PlannedCase, arm: PlannedArm): TrialResult {
  const { trial } = graded;
  const rows = arm.graders.flatMap((grader) => {
    const verdict = graded.verdicts.get(grader.name);
    const scored = grader.weight > 0 && !(grader.withOnly && planned.settings.baseline);
    return verdict
      ? [{ grader, result: { grader: grader.name, ...verdict, credit: scored ? creditOf(grader, verdict) : null } }]
      : [];
  });
  const { score, verified_score } = trialScores(
    rows.map(({ grader, result }) => ({ ...result, weight: grader.weight })),
    graded.empty,
  );
  const verdicts = rows.map(({ result }) => result);
  const unmeasured = graded.failure ?? whyUngraded(verdicts, score);
  // A wired test's own checks know whether our refusal hid anything.
  const couldGain =
    !isHookTest(planned.case.action.kind) &&
    (graded.empty || verdicts.some(({ result }) => result === 'fail' || result === 'partial'));
  const { restrictions } = graded;
  // Without the plugin or its skill, a refusal stands. The gain says what that arm was refused.
  const restricted =
    arm.plugin && !arm.plugin.lacks && restrictions.length > 0 ? describeRestrictions(restrictions) : undefined;
  return {
    id: trial?.id ?? null,
    repeat: graded.repeat,
    score: unmeasured ? null : score,
    verified_score: unmeasured ? null : verified_score,
    failure: unmeasured,
    hampered: couldGain ? (trial?.hampered ?? restricted) : undefined,
    hampered_tag: couldGain ? trial?.hampered_tag : undefined,
    restrictions: restrictions.length > 0 ? restrictions : undefined,
    earlier_attempts: trial?.earlier_attempts,
    hook_faults: graded.hookFaults.length > 0 ? graded.hookFaults : undefined,
    reused: graded.reused,
    fired: trial && !graded.failure ? subjectFired(trial, planned) : null,
    ending: trial?.ending ?? null,
    question: trial?.question ?? null,
    answers: trial?.answers ?? [],
    empty: graded.empty,
    skills: trial?.skills ?? [],
    names_only: trial?.names_only,
    agents: trial?.agents ?? [],
    denials: trial?.denials ?? [],
    escapes: trial?.escapes ?? [],
    verdicts,
    started_at: trial?.started_at ?? null,
    duration_ms: trial?.duration_ms ?? null,
    turns: trial?.turns ?? null,
    tokens: trial?.tokens ?? null,
    cost_usd: trial?.cost_usd ?? null,
    cold_cost_usd: trial?.cold_cost_usd,
    judge_cost_usd: graded.judgeCostUsd,
  };
}

/** Null if nothing counts. A trial that produced nothing scores 0, whatever its graders say. */
export function trialScores(verdicts: (GraderResult & { weight: number })[], empty: boolean) {
  const scored = verdicts.filter(({ credit }) => credit !== null);
  const scoreOf = (earning: typeof scored): number | null => {
    if (scored.length === 0) return null;
    const earned = sum(earning.map(({ weight, credit }) => weight * (credit ?? 0)));
    return empty ? 0 : earned / sum(scored.map(({ weight }) => weight));
  };
  return { score: scoreOf(scored), verified_score: scoreOf(scored.filter(({ unverified }) => !unverified)) };
}

function creditOf(grader: Grader, { result }: Verdict): number | null {
  if (result === 'skipped' || result === 'error') return null;
  if (result === 'partial') return grader.type === 'judge' ? grader.partialCredit : 0.5;
  return result === 'pass' ? 1 : 0;
}

function whyUngraded(verdicts: GraderResult[], score: number | null): Failure | null {
  const broken = verdicts.find(({ result }) => result === 'error');
  if (broken) return { ...failure('judge', broken.explanation), request_id: broken.request_id ?? null };
  return score === null ? failure('judge', 'No grader that counts could decide.') : null;
}

function subjectFired(
  { skills, agents }: Pick<TrialResult, 'skills' | 'agents'>,
  { case: testCase }: PlannedCase,
): boolean | null {
  const { subject, action, target } = testCase;
  if (subject.kind === 'hook' || action.kind === 'hook-call') return null;
  if (subject.kind === 'agent') return agents.some(({ name, own }) => own && name === subject.name);
  if (subject.kind === 'plugin' && !target?.skills.length) return null;
  return anyFired(skills, subject.kind === 'skill' ? [subject.name] : [], isProbe(action.kind));
}
