import { trialsOf } from '../model/case-result.ts';
import {
  type Comparison,
  decidingCases,
  failsGate,
  isLeftUnknown,
  lacksEvidence,
  lossesIn,
} from '../model/comparison.ts';
import type { DryRun } from '../model/dry-run.ts';
import type { Scorecard } from '../model/scorecard.ts';

export const EXIT = { pass: 0, partial: 1, fail: 2, unmeasured: 3, refused: 4 } as const;

/** The highest code that applies, except that a failure measured in full stays 2 whatever else went unmeasured. */
export function exitCodeOf(card: Scorecard): number {
  const deciding = decidingCases(card.cases, card.decision);
  const compared = card.comparison ? comparisonExitCode(card.comparison) : EXIT.pass;
  const failed = deciding.some(({ verdict, arms }) => verdict === 'FAIL' && arms.with.errors === 0);
  if (!card.hard_gates_passed || failed || compared === EXIT.fail) return EXIT.fail;
  if (card.cases.flatMap(trialsOf).some(({ failure }) => failure?.from_api)) return EXIT.refused;
  // A shard may be given no case.
  if (card.shard && card.cases.length === 0) return EXIT.pass;
  if (!card.complete) return EXIT.unmeasured;
  const isPartial = lacksEvidence(card) || deciding.some(({ verdict }) => verdict === 'PARTIAL');
  return Math.max(compared, isPartial ? EXIT.partial : EXIT.pass);
}

/** Of several models, in the order that holds within one run: a measured failure, then what went unmeasured, then a partial. */
export function worstExitCode(codes: number[]): number {
  return codes.includes(EXIT.fail) ? EXIT.fail : Math.max(...codes);
}

/** A plan that would measure nothing is no pass. A shard may be given no case, and a stored trial counts as one. */
export function dryRunExitCode({ cases, problems, findings, warnings }: DryRun): number {
  if (problems.length > 0 || findings.some(({ severity }) => severity === 'error')) return EXIT.fail;
  const allSkipped = cases.length > 0 && cases.every(({ skipped }) => skipped !== null);
  return allSkipped || warnings.some(({ code }) => code === 'NO_TESTS') ? EXIT.unmeasured : EXIT.pass;
}

export function comparisonExitCode(comparison: Comparison): number {
  const estimates = [comparison, ...comparison.skills];
  const isProven = lossesIn(comparison, 'proven').length > 0;
  if (isProven || estimates.some((each) => each.complete && failsGate(each))) return EXIT.fail;
  if (estimates.some(({ complete }) => !complete) || isLeftUnknown(comparison)) return EXIT.unmeasured;
  return comparison.gate === 'undecided' ? EXIT.partial : EXIT.pass;
}
