import { isWork } from '../model/actions.ts';
import type { CaseResult, TrialResult } from '../model/case-result.ts';

/** Null where the trial could have scored otherwise. */
function creditsOf({ score, hampered, verdicts }: TrialResult): string | null {
  const scored = verdicts.flatMap(({ grader, credit }) => (credit === null ? [] : `${grader}=${credit}`));
  return score === null || hampered ? null : scored.sort().join('\n');
}

/**
 * Whether the case had room for a gain that its skill did not take: it loaded in every trial, and each missed just the
 * checks that each trial without it did. Equal means alone could be chance. A case with no room is `no_gain`.
 */
export function isIdle({ action, subject, verdict, arms }: CaseResult): boolean {
  if (!isWork(action) || subject.kind !== 'skill' || !verdict || verdict === 'PASS' || arms.with.score === 1)
    return false;
  if (!arms.without?.trials.length || !arms.with.trials.every(({ fired }) => fired)) return false;
  const outcomes = new Set([...arms.with.trials, ...arms.without.trials].map(creditsOf));
  return outcomes.size === 1 && !outcomes.has(null);
}
