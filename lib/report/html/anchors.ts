import type { CaseResult, TrialResult } from '../../model/case-result.ts';
import { hashOf } from '../../system/hash.ts';
import type { ArmName } from '../items.ts';

/** It depends on the case's id alone, so a link holds in every run, whatever the scores and the other cases. */
export function caseAnchor({ id }: Pick<CaseResult, 'id'>): string {
  const words = id.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const telling = words.filter((word) => !/^(skills?|evals?|tests?|json|md|ya?ml)$/.test(word));
  return ['case', ...telling.slice(-4).map((word) => word.slice(0, 20)), hashOf(id).slice(0, 8)].join('-');
}

export function trialAnchor(ofCase: string, arm: ArmName, { repeat }: Pick<TrialResult, 'repeat'>): string {
  return `${ofCase}-${arm}-${repeat + 1}`;
}

/** `index` is the verdict's place in its trial. */
export function verdictAnchor(ofTrial: string, index: number): string {
  return `${ofTrial}-v${index + 1}`;
}
