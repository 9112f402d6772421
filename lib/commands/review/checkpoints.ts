import type { Scorecard } from '../../model/scorecard.ts';
import { otherRuns } from '../../runs/history.ts';
import { chooseCheckpoint } from '../../score/checkpoints.ts';
import { counterparts } from '../../score/comparable.ts';
import type { RunFolder } from '../../store/store.ts';
import { displayPath } from '../../system/paths.ts';

export interface Checkpoints {
  /** How many earlier runs measured the same thing. */
  earlier: number;
  /** The best of those and this one, among those whose gates held. */
  best: Scorecard['best_checkpoint'];
}

export function compareCheckpoints(run: RunFolder, card: Scorecard): Checkpoints {
  if (!card.complete || card.overall_score === null) return { earlier: 0, best: null };
  const isAlike = (other: Scorecard): boolean =>
    other.complete && other.cases.length === card.cases.length && counterparts(card, card.cases, other) !== null;
  const earlier = [];
  for (const other of otherRuns(run, Infinity))
    if (other.card.started_at < card.started_at && isAlike(other.card)) earlier.push(other);
  const candidates = [...earlier, { folder: run, card }].map(({ folder, card: each }) => ({
    id: folder.id,
    path: displayPath(folder.dir),
    score: each.overall_score ?? 0,
    hard_gates_passed: each.hard_gates_passed,
    created_at: each.started_at,
  }));
  return { earlier: earlier.length, best: chooseCheckpoint(candidates).selected };
}
