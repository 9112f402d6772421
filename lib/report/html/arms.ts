import type { ArmResult, CaseResult, TrialResult } from '../../model/case-result.ts';
import { pairOf } from '../../score/pairs.ts';
import { known, mean } from '../../stats/summary.ts';
import type { ArmName } from '../items.ts';
import { titledArms } from '../trial-text.ts';

export interface ArmView {
  name: ArmName;
  title: string;
  arm: ArmResult;
  /** The trial that opens first. */
  first: TrialResult | undefined;
}

const MET: Record<string, number> = { pass: 1, partial: 0.5, fail: 0 };

/** Whether the two versions share their trials, since the edit could not reach the case. */
export function isUnreached(result: CaseResult): boolean {
  return pairOf(result, 'old')?.stratum === null;
}

/** Null where the check was not decided, or the trial not measured. */
function metIn({ score, verdicts }: TrialResult, check: string): number | null {
  return score === null ? null : (MET[verdicts.find(({ grader }) => grader === check)?.result ?? ''] ?? null);
}

/** By name, the checks whose share of passes an edit moved by half or more, with that difference. */
export function flipsOf(result: CaseResult): Map<string, number> {
  const { graders, arms } = result;
  const flips = (arms.old && !isUnreached(result) ? graders : []).flatMap(({ name }): [string, number][] => {
    const share = (arm?: ArmResult): number => mean(known(arm?.trials.map((each) => metIn(each, name)) ?? [])) ?? NaN;
    const moved = share(arms.with) - share(arms.old);
    return Math.abs(moved) > 0.5 - 1e-9 ? [[name, moved]] : [];
  });
  return new Map(flips);
}

/** Each opens on a trial that shows the flips. Among those it is the nearest to the arm's score, or the lower of two as near. */
export function armsOf(result: CaseResult): ArmView[] {
  const flips = [...flipsOf(result)];
  const views = titledArms(result).map(({ name, title, arm }) => {
    const direction = name === 'old' ? -1 : Number(name === 'with');
    const shows = (trial: TrialResult): number =>
      flips.reduce((total, [check, moved]) => total + direction * moved * (metIn(trial, check) ?? 0.5), 0);
    const distance = ({ score }: TrialResult): number =>
      score === null ? Number.MAX_VALUE : Math.abs(score - (arm.score ?? 0) + 1e-6);
    const [first] = arm.trials.toSorted((a, b) => shows(b) - shows(a) || distance(a) - distance(b));
    return { name, title, arm, first };
  });
  const isOne = isUnreached(result) && result.arms.old?.trials.length === result.arms.with.trials.length;
  return isOne ? views.filter(({ name }) => name !== 'old') : views;
}
