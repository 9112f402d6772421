import { trialsOf } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';

export const EXIT = { pass: 0, partial: 1, fail: 2, unmeasured: 3, refused: 4 } as const;

/** The highest code that applies, except that a failure measured in full stays 2 whatever else went unmeasured. */
export function exitCodeOf(card: Scorecard): number {
  const { cases } = card;
  if (!card.hard_gates_passed || cases.some(({ verdict, arms }) => verdict === 'FAIL' && arms.with.errors === 0))
    return EXIT.fail;
  if (cases.flatMap(trialsOf).some(({ failure }) => failure?.from_api)) return EXIT.refused;
  // A shard may be given no case.
  if (card.shard && cases.length === 0) return EXIT.pass;
  if (!card.complete) return EXIT.unmeasured;
  return cases.some(({ verdict }) => verdict === 'PARTIAL') ? EXIT.partial : EXIT.pass;
}
