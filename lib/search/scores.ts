import type { CaseResult, TrialResult } from '../model/case-result.ts';
import type { Cause } from '../model/search.ts';
import { describeFailure, type Failure } from '../model/trial.ts';
import { ruleHeld } from '../score/case-verdict.ts';
import { type Extreme, isUnknown, missedAt, scoreAt } from '../score/unknown.ts';
import { average, reaches } from '../stats/summary.ts';

/** A trial's score, or 0 if it did something that fails its case whatever the score. */
export function creditAt(trial: TrialResult, { graders, selection }: CaseResult, extreme: Extreme): number {
  const failsHardCheck = graders.some(({ hard, name }) => hard && missedAt(trial, name, extreme));
  const breaksRule = selection.some((rule) => ruleHeld(rule, [trial], false) === false);
  return failsHardCheck || breaksRule ? 0 : scoreAt(trial, extreme);
}

/** Each case counts once, however many trials it has. */
export function meanCredit(results: CaseResult[], extreme: Extreme): number {
  return average(results.map((each) => average(each.arms.with.trials.map((trial) => creditAt(trial, each, extreme)))));
}

/** Those that failed through no fault of ours, the worst first. */
export function failingTrials(result: CaseResult): TrialResult[] {
  const credit = (trial: TrialResult): number => creditAt(trial, result, 'best');
  return result.arms.with.trials
    .filter((trial) => !reaches(credit(trial), result.threshold))
    .sort((a, b) => credit(a) - credit(b));
}

export function stopCause(failure: Failure): Cause {
  return { message: describeFailure(failure), from_api: failure.from_api };
}

/** Why some of these trials are unknown. */
export function whyUnknown(results: CaseResult[]): Cause {
  const unknown = results.flatMap(({ arms }) => [...arms.with.trials, ...(arms.old?.trials ?? [])]).filter(isUnknown);
  const failures = unknown.flatMap(({ failure }) => failure ?? []);
  const failure = failures.find(({ kind }) => kind !== 'not-run') ?? failures[0];
  const message = unknown[0]?.hampered ?? results.find(({ reason }) => reason)?.reason ?? '';
  const refused = unknown.flatMap(({ hampered, restrictions }) => (hampered && restrictions) || []);
  return { ...(failure ? stopCause(failure) : { message, from_api: false }), refused };
}
