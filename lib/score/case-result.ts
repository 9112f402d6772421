import { isHookTest, isProbe } from '../model/actions.ts';
import type { ArmResult, CaseResult, GraderInfo, TrialResult } from '../model/case-result.ts';
import type { PlannedCase } from '../model/experiment.ts';
import type { Grader } from '../model/grader.ts';
import type { MeasuredArm, MeasuredCase } from '../model/measurement.ts';
import { describeRerun } from '../model/rerun-reason.ts';
import { clopperPearson, passPowerK } from '../stats/proportion.ts';
import { known, mean, reaches, sum } from '../stats/summary.ts';
import { decideCase, ruleHeld } from './case-verdict.ts';
import { exercisedBy } from './coverage.ts';
import { fileUseOfCase } from './suite-quality.ts';
import { trialResult } from './trial-result.ts';
import { rangeOf } from './unknown.ts';

const PASS_K = 3;

export function graderInfo({ name, type, text, weight, hard }: Grader): GraderInfo {
  return { name, type, text, weight, hard };
}

export function measuredTrials(arm: ArmResult | undefined): TrialResult[] {
  return arm?.trials.filter(({ score }) => score !== null) ?? [];
}

function armResult({ arm, trials: graded, rerunReason }: MeasuredArm, planned: PlannedCase): ArmResult {
  const trials = graded.map((each) => trialResult(each, planned, arm));
  const scores = known(trials.map(({ score }) => score));
  const passes = scores.filter((score) => reaches(score, planned.settings.threshold)).length;
  const earlier = trials.flatMap(({ earlier_attempts = [] }) => earlier_attempts);
  const failures = [...earlier, ...trials.flatMap(({ failure }) => failure ?? [])];
  const k = Math.min(PASS_K, scores.length);
  return {
    score: mean(scores),
    interval: scores.length > 0 ? clopperPearson(sum(scores), scores.length) : null,
    range: rangeOf(trials),
    pass_k: k > 0 ? { k, chance: passPowerK(passes, scores.length, k) } : null,
    measured: scores.length,
    errors: trials.length - scores.length,
    timeouts: failures.filter(({ kind }) => kind === 'timeout').length,
    retries: earlier.length,
    reused: trials.filter(({ reused }) => reused).length,
    fired: trials.filter(({ fired, score }) => fired && score !== null).length,
    prompt: arm.prompt,
    lacks: arm.plugin?.lacks?.name,
    rerun_reason: rerunReason && describeRerun(rerunReason),
    ...(rerunReason && { rerun_reason_tag: rerunReason }),
    trials,
  };
}

/** `file` is the case's file as the user should see it. */
export function caseResult(measured: MeasuredCase, file: string): CaseResult {
  const { case: testCase, settings } = measured.planned;
  const arms = Object.fromEntries(
    measured.arms.map((each) => [each.arm.name, armResult(each, measured.planned)]),
  ) as CaseResult['arms'];
  const trials = measuredTrials(arms.with);
  const selection = measured.planned.selection.map((rule) => ({
    ...rule,
    held: ruleHeld(rule, arms.with.trials, isProbe(testCase.action.kind)),
  }));
  const demands = {
    ...settings,
    hard: testCase.graders.filter(({ hard }) => hard).map(({ name }) => name),
    selection: measured.planned.selection,
    isProbe: isProbe(testCase.action.kind),
    unknownKeys: testCase.unknownKeys?.map(({ name }) => name),
    delegateTo: 'delegateTo' in testCase.action ? testCase.action.delegateTo : undefined,
  };
  const outcome = measured.blocked ? { ...measured.blocked, verdict: null } : decideCase(arms.with.trials, demands);
  const [score, baseline] = [arms.with.score, (arms.old ?? arms.without)?.score ?? null];
  const expectsGain = !selection.some(({ expect }) => expect === 'quiet');
  return {
    id: testCase.id,
    name: testCase.name,
    ...(isHookTest(testCase.action.kind) && testCase.title !== testCase.name ? { title: testCase.title } : {}),
    format: testCase.format,
    file,
    fingerprint: measured.fingerprint,
    previous: null,
    target: testCase.target?.name ?? null,
    subject: testCase.subject,
    action: testCase.action.kind,
    tags: testCase.tags,
    language: testCase.language,
    split: testCase.split,
    group: testCase.group,
    selection,
    delegate_to: demands.delegateTo,
    model: measured.model,
    effort: measured.arms[0]?.trials.find(({ trial }) => trial?.effort !== undefined)?.trial?.effort,
    effort_asked: settings.effort ?? undefined,
    judge_model: measured.judgeModel,
    ...(measured.planned.blocked?.hostLacks ? { host_lacks: true as const } : {}),
    ...(measured.olderVersion ? { claude_version: measured.olderVersion } : {}),
    threshold: settings.threshold,
    ...outcome,
    graders: testCase.graders.map(graderInfo),
    arms,
    listed: measured.listing,
    delta: outcome.verdict && score !== null && baseline !== null ? score - baseline : null,
    no_gain: expectsGain && outcome.verdict === 'PASS' && doesAsWell(arms.without, arms.with),
    review_points: [...testCase.reviewPoints, ...unverifiedPoints(trials, testCase.graders)],
    exercised: exercisedBy(measured),
    skill_files: fileUseOfCase(measured),
  };
}

/** Whatever the unknown trials of either would have scored. */
function doesAsWell(baseline: ArmResult | undefined, treated: ArmResult): boolean {
  const [least, most] = [baseline?.range?.[0] ?? baseline?.score, treated.range?.[1] ?? treated.score];
  return typeof least === 'number' && most !== null && reaches(least, most);
}

function unverifiedPoints(trials: TrialResult[], graders: Grader[]): string[] {
  return graders
    .filter(({ name }) =>
      trials.some(({ verdicts }) => verdicts.some((each) => each.grader === name && each.unverified)),
    )
    .map(({ name, text }) => `The judge passed ${name} without a quote that is in the trial. Check by hand: ${text}`);
}
