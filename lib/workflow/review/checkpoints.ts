import type { Scorecard } from '../../model/scorecard.ts';
import { chooseCheckpoint } from '../../score/checkpoints.ts';
import type { RunFolder, Store } from '../../store/store.ts';
import { hashValue } from '../../system/hash.ts';
import { displayPath } from '../../system/paths.ts';

export interface Checkpoints {
  /** How many earlier runs measured the same thing. */
  earlier: number;
  /** The best of those and this one, among those whose gates held. */
  best: Scorecard['best_checkpoint'];
}

/** Equal where two runs measured the same cases in full, with the same models. Null for a run that did not. */
function likeness({ complete, overall_score, scripted, cases }: Scorecard): string | null {
  if (!complete || overall_score === null) return null;
  const each = cases.map(({ id, target, fingerprint, model, judge_model }) => [
    id,
    target,
    fingerprint,
    model,
    judge_model,
  ]);
  return hashValue([scripted, each.map((fields) => JSON.stringify(fields)).sort()]);
}

export function compareCheckpoints(run: RunFolder, card: Scorecard, store: Store): Checkpoints {
  const wanted = likeness(card);
  if (wanted === null) return { earlier: 0, best: null };
  const earlier = store.runs().flatMap((folder) => {
    const other = folder.id === run.id ? null : folder.tryScorecard();
    return other && other.started_at < card.started_at && likeness(other) === wanted ? [{ folder, of: other }] : [];
  });
  const candidates = [...earlier, { folder: run, of: card }].map(({ folder, of }) => ({
    id: folder.id,
    path: displayPath(folder.dir),
    score: of.overall_score ?? 0,
    hard_gates_passed: of.hard_gates_passed,
    created_at: of.started_at,
  }));
  return { earlier: earlier.length, best: chooseCheckpoint(candidates).selected };
}
