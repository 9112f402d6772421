import type { ArmResult, CaseResult, TrialResult } from '../../model/case-result.ts';
import type { ArmName } from '../items.ts';
import { ARM_TITLES } from '../trial-text.ts';

export interface ArmView {
  name: ArmName;
  title: string;
  arm: ArmResult;
}

export function armsOf({ arms }: CaseResult): ArmView[] {
  return (Object.keys(ARM_TITLES) as ArmName[]).flatMap((name) => {
    const arm = arms[name];
    return arm ? [{ name, title: ARM_TITLES[name], arm }] : [];
  });
}

/** The trial that opens first: the nearest to the arm's score, and the lower of two that are as near. */
export function typicalTrial({ trials, score }: ArmResult): TrialResult | undefined {
  const distance = (trial: TrialResult): number =>
    trial.score === null ? 2 : Math.abs(trial.score - (score ?? 0) + 1e-6);
  return trials.toSorted((a, b) => distance(a) - distance(b))[0];
}
