import type { ArmResult, CaseResult } from '../model/case-result.ts';
import { measuredTrials } from '../score/case-result.ts';
import { reaches } from '../stats/summary.ts';
import { excerpt, plural } from '../system/text.ts';

/** What befell a case's trials, arm by arm. These facts stand beside its score, and change nothing of it. */

function byArm({ arms }: CaseResult, say: (arm: ArmResult, share: (count: number) => string) => string[]): string[] {
  return Object.entries(arms).flatMap(([name, arm]) =>
    arm ? say(arm, (count) => `${count} of ${plural(arm.trials.length, `"${name}" trial`)}`) : [],
  );
}

/** Where it cost the case its verdict, the case's reason has said so. */
export function hamperingOf(result: CaseResult): string[] {
  return byArm(result, ({ trials }, share) => {
    const causes = trials.flatMap(({ hampered }) => hampered ?? []);
    return causes[0] && !result.reason?.includes(causes[0]) ? [`${share(causes.length)}. ${causes[0]}`] : [];
  });
}

export function attemptsOf(result: CaseResult): string[] {
  return byArm(result, ({ trials }, share) => {
    const retried = trials.filter(({ earlier_attempts }) => earlier_attempts?.length);
    const attempts = retried.flatMap(({ earlier_attempts = [] }) => earlier_attempts);
    const timeouts = attempts.filter(({ kind }) => kind === 'timeout').length;
    const how =
      timeouts > 0 ? `${timeouts} of which ran out of time` : `such as: ${excerpt(attempts[0]?.message ?? '', 120)}`;
    return retried.length > 0
      ? [`${share(retried.length)} came after ${plural(attempts.length, 'failed attempt')}, ${how}`]
      : [];
  });
}

export function questionsOf(result: CaseResult): string[] {
  return byArm(result, (arm, share) => {
    const asked = measuredTrials(arm).filter(({ ending }) => ending === 'question');
    const fellShort = asked.some(({ score }) => !reaches(score ?? 0, result.threshold));
    const advice = fellShort ? ' Either it should not have asked, or the case needs `answers`.' : '';
    return asked[0] ? [`${share(asked.length)} asked "${excerpt(asked[0].question ?? '', 200)}"${advice}`] : [];
  });
}
