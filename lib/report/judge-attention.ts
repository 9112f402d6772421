import { type CaseResult, trialsOf } from '../model/case-result.ts';
import { measuredTrials } from '../score/case-result.ts';
import { excerpt, plural } from '../system/text.ts';

/** The criteria of a case on which the judge's votes differed. */
export function splitVotes(result: CaseResult): string[] {
  const verdicts = trialsOf(result).flatMap((trial) => trial.verdicts);
  return result.graders.flatMap(({ name, text }) => {
    const voted = verdicts.filter(({ grader, votes }) => grader === name && votes);
    const split = voted.filter(({ votes }) => new Set(votes).size > 1).length;
    return split > 0 ? [`${name} in ${split} of ${plural(voted.length, 'trial')} (${excerpt(text, 80)})`] : [];
  });
}

/** Signs that a difference between the arms is the judge's own making. */
export function doubtsAboutJudge(result: CaseResult): string[] {
  const judged = new Set(result.graders.filter(({ type }) => type === 'judge').map(({ name }) => name));
  const baseline = measuredTrials(result.arms.without).flatMap(({ verdicts }) =>
    verdicts.filter(({ grader }) => judged.has(grader)),
  );
  if (baseline.length === 0 || result.delta === null) return [];
  if (result.delta < -1e-9 && result.arms.with.fired > 0)
    return ['it scores lower with the skill, though the skill fired'];
  return baseline.every((verdict) => verdict.result === 'fail') ? ['the baseline fails every judged check'] : [];
}
