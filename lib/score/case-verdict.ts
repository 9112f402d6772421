import type { CaseSettings, SelectionRule } from '../model/case.ts';
import type { CaseResult, CaseVerdict, TrialResult } from '../model/case-result.ts';
import { describeReason, type Reason } from '../model/reason.ts';
import { anyFired, describeFailure } from '../model/trial.ts';
import { average, reaches } from '../stats/summary.ts';
import { plural } from '../system/text.ts';
import { type Extreme, isUnknown, missedAt, rangeOf, ranToItsEnd, scoreAt } from './unknown.ts';

const PARTIAL_FROM = 0.6;

/** What a case asks of the trials of its `with` arm. */
export interface Demands extends Pick<CaseSettings, 'threshold' | 'allOrNothing'> {
  /** The names of its hard graders. */
  hard: string[];
  selection: SelectionRule[];
  /** In a probe the choice of a skill is enough, and the rate of it is the score. */
  isProbe: boolean;
  /** The agent to which the work must be handed. */
  delegateTo?: string;
  /** Its keys that have no meaning yet, any of which may be a check. */
  unknownKeys?: string[];
}

export type CaseOutcome = Pick<CaseResult, 'status' | 'verdict' | 'reason' | 'reason_tag'>;

export function verdictFor(
  score: number,
  { threshold, allOrNothing }: Pick<CaseSettings, 'threshold' | 'allOrNothing'>,
): CaseVerdict {
  if (reaches(score, threshold)) return 'PASS';
  return !allOrNothing && reaches(score, PARTIAL_FROM) ? 'PARTIAL' : 'FAIL';
}

/** The verdict that holds whatever the unknown trials would have scored, or why there is none. */
export function decideCase(trials: TrialResult[], demands: Demands): CaseOutcome {
  if (trials.every(({ score }) => score === null)) return withoutVerdict(trials);
  const [worst, best] = [decideAt('worst', trials, demands), decideAt('best', trials, demands)];
  const { verdict, tag } = best;
  if (worst.verdict === verdict)
    return {
      status: 'measured',
      verdict,
      ...(tag ? { reason: describeReason(tag), reason_tag: tag } : { reason: null }),
    };
  const { status, reason } = withoutVerdict(trials);
  const [low, high] = (rangeOf(trials) ?? []).map((end) => Math.round(end * 100));
  const unknown = `${trials.filter(isUnknown).length} of ${plural(trials.length, 'trial')} unknown`;
  const open = `With ${unknown}, it could be ${worst.verdict} at ${low}% or ${best.verdict} at ${high}%.`;
  return { status, verdict: null, reason: `${open} ${reason ?? ''}`.trim() };
}

export function passesAt(extreme: Extreme, trials: TrialResult[], demands: Demands): boolean {
  return decideAt(extreme, trials, demands).verdict === 'PASS';
}

/** Null where the trials that never ended could decide it. */
export function ruleHeld(rule: SelectionRule, trials: TrialResult[], isProbe: boolean): boolean | null {
  const [worst, best] = [heldAt('worst', rule, trials, isProbe), heldAt('best', rule, trials, isProbe)];
  return trials.length > 0 && worst === best ? best : null;
}

function heldAt(extreme: Extreme, { expect, skills }: SelectionRule, trials: TrialResult[], isProbe: boolean): boolean {
  const assumed = (extreme === 'best') === (expect === 'fire');
  const fired = trials.filter((trial) => (ranToItsEnd(trial) ? anyFired(trial.skills, skills, isProbe) : assumed));
  if (expect === 'quiet' && !isProbe) return fired.length === 0;
  return (expect === 'fire') === 2 * fired.length >= trials.length;
}

function decideAt(extreme: Extreme, trials: TrialResult[], demands: Demands): { verdict: CaseVerdict; tag?: Reason } {
  const broken = brokenDemand(extreme, trials, demands);
  if (broken) return { verdict: 'FAIL', tag: broken };
  const verdict = verdictFor(average(trials.map((trial) => scoreAt(trial, extreme))), demands);
  if (verdict !== 'PASS') return { verdict };
  if (demands.unknownKeys?.length)
    return { verdict: 'PARTIAL', tag: { kind: 'keys-unmapped', keys: demands.unknownKeys } };
  const verified = average(trials.map((trial) => scoreAt({ ...trial, score: trial.verified_score }, extreme)));
  return reaches(verified, demands.threshold)
    ? { verdict: 'PASS' }
    : { verdict: 'PARTIAL', tag: { kind: 'unverified-pass' } };
}

/** What fails a case whatever its score. */
function brokenDemand(extreme: Extreme, trials: TrialResult[], demands: Demands): Reason | null {
  const hard = demands.hard.find((name) => trials.some((trial) => missedAt(trial, name, extreme)));
  if (hard) return { kind: 'hard-check-failed', grader: hard };
  const rule = demands.selection.find((each) => !heldAt(extreme, each, trials, demands.isProbe));
  if (rule) return { kind: rule.expect === 'quiet' ? 'must-not-fire' : 'must-fire', skills: rule.skills };
  const delegated = trials.filter((trial) => (ranToItsEnd(trial) ? trial.fired : extreme === 'best')).length;
  if (demands.delegateTo && 2 * delegated < trials.length)
    return {
      kind: 'must-delegate',
      agent: demands.delegateTo,
      times: trials.filter(({ fired }) => fired).length,
      trials: trials.length,
    };
  const isEmpty = (trial: TrialResult): boolean =>
    extreme === 'best' ? trial.empty && !isUnknown(trial) : trial.empty || trial.score === null;
  return trials.every(isEmpty) ? { kind: 'no-output' } : null;
}

function withoutVerdict(trials: TrialResult[]): CaseOutcome {
  const failures = trials.flatMap(({ failure }) => failure ?? []);
  const cause = failures.find((each) => each.from_api) ?? failures.find(({ kind }) => kind !== 'not-run');
  if (cause)
    return { status: cause.from_api ? 'api-error' : 'infra-error', verdict: null, reason: describeFailure(cause) };
  const hampered = trials.find((trial) => trial.hampered)?.hampered;
  return hampered
    ? { status: 'infra-error', verdict: null, reason: hampered }
    : { status: 'skipped', verdict: null, reason: failures[0]?.message ?? null };
}
