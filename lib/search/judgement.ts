// What `evaluate --against` would say of a candidate. It sees only case results, so simulations run it too.

import type { CaseResult } from '../model/case-result.ts';
import { type Comparison, isLeftUnknown, lossesIn } from '../model/comparison.ts';
import { type Cause, type Rejection, rejection } from '../model/search.ts';
import { compareCases } from '../score/comparison.ts';
import { remarksOf } from '../score/gates.ts';
import { commonRounds, type StagedDecision } from '../score/staging.ts';
import { whyUnknown } from './scores.ts';

export interface Judgement {
  /** The candidate as the `with` arm and the current version as `old`, in the rounds that all the cases had. */
  results: CaseResult[];
  /** The same, with every trial. */
  staged: CaseResult[];
  /** Null where no case was given. */
  comparison: Comparison | null;
  /** The gate that it fails. */
  broken: Rejection<'breaks-case'> | null;
  /** Present where unknown trials could change any of that. */
  cause?: Cause;
}

export function judgementOf(staged: CaseResult[], decision: StagedDecision): Judgement {
  const comparison = compareCases(staged, decision);
  const [loss] = lossesIn(comparison ?? {}, 'proven');
  const which = loss?.cases.length === 1 ? 'a case' : 'several cases';
  const message = `It makes ${which} worse, in fresh trials of both versions.`;
  const broken = failedGate(staged) ?? (loss ? rejection('breaks-case', message, loss.cases[0]) : null);
  const isOpen = !broken && comparison && (comparison.verdict === null || isLeftUnknown(comparison));
  const results = commonRounds(staged, decision.staging);
  return { results, staged, comparison, broken, ...(isOpen && { cause: whyUnknown(staged) }) };
}

/** A hard gate that the `with` arm fails and the `old` arm holds. One that both fail is no fault of the edit. */
export function failedGate(results: CaseResult[]): Rejection<'breaks-case'> | null {
  for (const result of results) {
    const remarks = (arm = result.arms.with) => remarksOf({ ...result, arms: { with: arm } });
    const [now, before] = [remarks(), remarks(result.arms.old)];
    if (now.hardChecks.some((each) => !before.hardChecks.includes(each)))
      return rejection('breaks-case', 'It fails a hard check that the current version passes.', result.id);
    if (now.escapes.length > 0 && before.escapes.length === 0)
      return rejection('breaks-case', 'It leads a trial to write outside its workspace or read the suite.', result.id);
  }
  return null;
}
