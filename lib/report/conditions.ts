import type { CaseResult, TrialResult } from '../model/case-result.ts';
import { groupBy, reaches } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';
import { type ArmName, placedTrials, type Remark } from './items.ts';

/** What befell a case's trials, arm by arm. These facts stand beside its score, and change nothing of it. */

const IN_ARM: Record<ArmName, string> = {
  with: '',
  without: ' without it',
  old: ' before the edit',
  alone: ' with no other plugin',
};

/** One remark for each arm in which a trial `shows` it. `share` is such as "2 of 3 trials without it". */
function byArm(
  result: CaseResult,
  shows: (trial: TrialResult) => unknown,
  say: (trials: TrialResult[], share: string) => string,
): Remark[] {
  const found = placedTrials(result).filter(({ trial }) => shows(trial));
  return groupBy(found, ({ arm }) => arm).map((same) => {
    const [at] = same;
    const share = `${same.length} of ${plural(result.arms[at.arm]?.trials.length ?? 0, 'trial')}${IN_ARM[at.arm]}`;
    const trials = same.map(({ trial }) => trial);
    return { said: say(trials, share), at };
  });
}

export function describeRestricted(result: CaseResult): Remark[] {
  return byArm(
    result,
    ({ hampered }) => hampered,
    ([first], share) => `${share}. ${first?.hampered}`,
  );
}

export function attemptsOf(result: CaseResult): Remark[] {
  return byArm(
    result,
    ({ earlier_attempts }) => earlier_attempts?.length,
    (retried, share) => {
      const attempts = retried.flatMap(({ earlier_attempts = [] }) => earlier_attempts);
      const timeouts = attempts.filter(({ kind }) => kind === 'timeout').length;
      const how =
        timeouts > 0 ? `${timeouts} of which ran out of time` : `such as: ${excerpt(attempts[0]?.message ?? '', 120)}`;
      return `${share} came after ${plural(attempts.length, 'failed attempt')}, ${how}`;
    },
  );
}

export function ownModelsOf(result: CaseResult): Remark[] {
  const modelOf = (trial?: TrialResult): string | undefined => trial?.skills.find(({ model }) => model)?.model;
  return byArm(result, modelOf, ([first], share) => `${share} ran on ${modelOf(first)}, as the skill's header asks`);
}

export function questionsOf(result: CaseResult): Remark[] {
  return byArm(
    result,
    ({ ending, score }) => ending === 'question' && score !== null,
    (asked, share) => {
      const fellShort = asked.some(({ score }) => !reaches(score ?? 0, result.threshold));
      const advice = fellShort ? ' Either it should not have asked, or the case needs `answers`.' : '';
      return `${share} asked "${excerpt(asked[0]?.question ?? '', 200)}"${advice}`;
    },
  );
}
