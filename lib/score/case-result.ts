import type { CaseSettings } from '../model/case.ts';
import type { ArmResult, CaseResult, CaseVerdict, GraderInfo, TrialResult } from '../model/case-result.ts';
import type { Grader } from '../model/grader.ts';
import { anyFired } from '../model/trial.ts';
import type { PlannedCase } from '../run/plan.ts';
import type { ArmRun, CaseRun } from '../run/runner.ts';
import { clopperPearson, passPowerK } from '../stats/proportion.ts';
import { known, mean, reaches, sum } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';
import { exercisedBy } from './coverage.ts';
import { trialResult } from './trial-result.ts';

const PARTIAL_FROM = 0.6;
const PASS_K = 3;

export function verdictFor(
  score: number,
  { threshold, allOrNothing }: Pick<CaseSettings, 'threshold' | 'allOrNothing'>,
): CaseVerdict {
  if (reaches(score, threshold)) return 'PASS';
  return !allOrNothing && reaches(score, PARTIAL_FROM) ? 'PARTIAL' : 'FAIL';
}

export function graderInfo({ name, type, text, weight, hard }: Grader): GraderInfo {
  return { name, type, text, weight, hard };
}

export function measuredTrials(arm: ArmResult | undefined): TrialResult[] {
  return arm?.trials.filter(({ score }) => score !== null) ?? [];
}

function armResult({ arm, trials: graded, rerunReason }: ArmRun, planned: PlannedCase): ArmResult {
  const trials = graded.map((each) => trialResult(each, planned, arm));
  const scores = known(trials.map(({ score }) => score));
  const passes = scores.filter((score) => reaches(score, planned.settings.threshold)).length;
  const k = Math.min(PASS_K, scores.length);
  return {
    score: mean(scores),
    interval: scores.length > 0 ? clopperPearson(sum(scores), scores.length) : null,
    pass_k: k > 0 ? { k, chance: passPowerK(passes, scores.length, k) } : null,
    measured: scores.length,
    errors: trials.length - scores.length,
    reused: trials.filter(({ reused }) => reused).length,
    fired: trials.filter(({ fired, score }) => fired && score !== null).length,
    prompt: arm.prompt,
    rerun_reason: rerunReason,
    trials,
  };
}

/** What the scorecard says of a case that the run itself cannot know. */
export type CaseFacts = Pick<CaseResult, 'file' | 'fingerprint' | 'previous'>;

export function caseResult(run: CaseRun, facts: CaseFacts): CaseResult {
  const { case: of, settings } = run.planned;
  const arms = Object.fromEntries(
    run.arms.map((each) => [each.arm.name, armResult(each, run.planned)]),
  ) as CaseResult['arms'];
  const trials = measuredTrials(arms.with);
  const selection = run.planned.selection.map((rule) => {
    const fired = trials.filter(({ skills }) => anyFired(skills, rule.skills, of.action.kind === 'probe')).length;
    // A probe's rate is its score, which the threshold decides.
    const held =
      rule.expect === 'quiet' && of.action.kind !== 'probe'
        ? fired === 0
        : (rule.expect === 'fire') === 2 * fired >= trials.length;
    return { ...rule, held: trials.length > 0 ? held : null };
  });
  const outcome = run.blocked ? { ...run.blocked, verdict: null } : decide(arms.with, selection, run.planned);
  const [score, baseline, unaided] = [
    arms.with.score,
    (arms.old ?? arms.without)?.score ?? null,
    arms.without?.score ?? null,
  ];
  const expectsGain = !selection.some(({ expect }) => expect === 'quiet');
  return {
    id: of.id,
    name: of.name,
    format: of.format,
    ...facts,
    target: of.target?.name ?? null,
    subject: of.subject,
    action: of.action.kind,
    tags: of.tags,
    language: of.language,
    split: of.split,
    group: of.group,
    selection,
    model: run.model,
    judge_model: run.judgeModel,
    threshold: settings.threshold,
    ...outcome,
    graders: of.graders.map(graderInfo),
    arms,
    delta: outcome.verdict && score !== null && baseline !== null ? score - baseline : null,
    no_gain:
      expectsGain &&
      score !== null &&
      unaided !== null &&
      reaches(unaided, settings.threshold) &&
      reaches(unaided, score),
    review_points: [
      ...of.reviewPoints,
      ...unverifiedPoints(trials, of.graders),
      ...(outcome.verdict && of.action.kind === 'conversation' ? unansweredPoints(arms, settings.threshold) : []),
    ],
    exercised: exercisedBy(run),
  };
}

type Outcome = Pick<CaseResult, 'status' | 'verdict' | 'reason'>;

function decide(arm: ArmResult, selection: CaseResult['selection'], { case: of, settings }: PlannedCase): Outcome {
  const trials = measuredTrials(arm);
  if (arm.score === null) return unmeasured(arm);
  const as = (verdict: CaseVerdict, reason: string | null): Outcome => ({ status: 'measured', verdict, reason });
  const verdict = verdictFor(arm.score, settings);
  const failing = trials.filter(({ score }) => !reaches(score ?? 0, settings.threshold));
  if (verdict !== 'PASS' && of.action.kind !== 'probe' && failing.every(({ ending }) => ending === 'question')) {
    return {
      status: 'needs-input',
      verdict: null,
      reason: `It stopped to ask: "${excerpt(failing[0]?.question ?? '', 400)}" Add that to the case's answers.`,
    };
  }
  const hard = of.graders.find(({ name, hard }) => hard && trials.some((trial) => missed(trial, name)));
  if (hard) return as('FAIL', `The hard check ${hard.name} failed.`);
  const broken = selection.find(({ held }) => held === false);
  if (broken) {
    const skills = broken.skills.join(' or ') || 'A skill';
    return as(
      'FAIL',
      broken.expect === 'quiet'
        ? `${skills} fired, and must not.`
        : `${skills} must fire, and did in under half of the trials.`,
    );
  }
  const delegate = of.action.kind === 'conversation' && of.action.delegateTo;
  if (delegate && 2 * arm.fired < trials.length) {
    return as(
      'FAIL',
      `Claude must delegate to ${delegate}, and did in ${arm.fired} of ${plural(trials.length, 'trial')}.`,
    );
  }
  if (trials.every(({ empty }) => empty)) return as('FAIL', 'It gave neither a reply nor a file.');
  if (
    verdict === 'PASS' &&
    !reaches(mean(known(trials.map((trial) => trial.verified_score))) ?? 0, settings.threshold)
  ) {
    return as('PARTIAL', "It passes only on verdicts for which the judge's quotes are not in the trial.");
  }
  return as(verdict, null);
}

/** Whether a grader was decided, and not in the trial's favour. */
export function missed(trial: TrialResult, grader: string): boolean {
  return trial.verdicts.some((each) => each.grader === grader && (each.result === 'fail' || each.result === 'partial'));
}

function unmeasured({ trials }: ArmResult): Outcome {
  const failures = trials.flatMap(({ failure }) => failure ?? []);
  const cause = failures.find((each) => each.from_api) ?? failures.find(({ kind }) => kind !== 'not-run');
  if (!cause) return { status: 'skipped', verdict: null, reason: failures[0]?.message ?? null };
  const reason = cause.message + (cause.request_id ? ` (request ${cause.request_id})` : '');
  return { status: cause.from_api ? 'api-error' : 'infra-error', verdict: null, reason };
}

function unverifiedPoints(trials: TrialResult[], graders: Grader[]): string[] {
  return graders
    .filter(({ name }) =>
      trials.some(({ verdicts }) => verdicts.some((each) => each.grader === name && each.unverified)),
    )
    .map(({ name, text }) => `The judge passed ${name} without a quote that is in the trial. Check by hand: ${text}`);
}

/** A trial that fell short only because nobody answered pulls its arm down, be that the target's or the baseline. */
function unansweredPoints(arms: CaseResult['arms'], threshold: number): string[] {
  return Object.entries(arms).flatMap(([name, arm]) => {
    const cut = measuredTrials(arm).filter(
      ({ ending, score }) => ending === 'question' && !reaches(score ?? 0, threshold),
    );
    const asked = excerpt(cut[0]?.question ?? '', 200);
    return cut.length > 0
      ? [
          `${plural(cut.length, `"${name}" trial`)} stopped to ask "${asked}", which lowers that arm's score. Add an answer.`,
        ]
      : [];
  });
}
