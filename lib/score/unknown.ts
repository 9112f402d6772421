import type { Interval, TrialResult } from '../model/case-result.ts';
import { average } from '../stats/summary.ts';

/**
 * The one rule for counting. A trial that ran to its end counts as it stands. A lost trial could have scored anything,
 * and one that we hampered could have scored more. A claim is made only if it holds at both extremes.
 */
export type Extreme = 'worst' | 'best';

export function isUnknown({ score, hampered }: TrialResult): boolean {
  return score === null || hampered !== undefined;
}

export function scoreAt(trial: TrialResult, extreme: Extreme): number {
  return extreme === 'best' && isUnknown(trial) ? 1 : (trial.score ?? 0);
}

/** Undefined where no trial is unknown. */
export function rangeOf(trials: TrialResult[]): Interval | undefined {
  const at = (extreme: Extreme): number => average(trials.map((trial) => scoreAt(trial, extreme)));
  return trials.some(isUnknown) ? [at('worst'), at('best')] : undefined;
}

/** Whether a grader was decided, and not in the trial's favour. */
export function missed(trial: TrialResult, grader: string): boolean {
  return trial.verdicts.some((each) => each.grader === grader && (each.result === 'fail' || each.result === 'partial'));
}

/** A check that was decided stays so, though the judge lost another, unless we hampered the trial. */
export function missedAt(trial: TrialResult, grader: string, extreme: Extreme): boolean {
  if (extreme === 'best') return trial.hampered === undefined && missed(trial, grader);
  const decided = trial.verdicts.some((each) => each.grader === grader && each.result !== 'error');
  return missed(trial, grader) || (trial.score === null && !decided);
}

/** Which skills and agents it used is known then, even if its score is not. */
export function ranToItsEnd({ failure }: TrialResult): boolean {
  return failure === null || failure.kind === 'judge';
}
