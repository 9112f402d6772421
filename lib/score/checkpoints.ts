export interface Checkpoint {
  score: number;
  hard_gates_passed: boolean;
  id?: unknown;
  file_count?: unknown;
  created_at?: unknown;
}

export type Choice<C> =
  | { selected: C; reason: 'best_valid_checkpoint'; valid_count: number; candidate_count: number }
  | { selected: null; reason: 'no_valid_checkpoint'; candidates: C[] };

/** Of those whose gates passed: the highest score, then the fewest files, the earliest, the lowest id, the first given. */
export function chooseCheckpoint<C extends Checkpoint>(candidates: C[]): Choice<C> {
  const valid = candidates.filter((each) => each.hard_gates_passed);
  // Leaving the count out must not win the tie.
  const files = ({ file_count }: C): number => (typeof file_count === 'number' ? file_count : Number.MAX_VALUE);
  const [selected] = valid.toSorted(
    (a, b) => b.score - a.score || files(a) - files(b) || asText(a.created_at, b.created_at) || asText(a.id, b.id),
  );
  if (!selected) return { selected: null, reason: 'no_valid_checkpoint', candidates };
  return { selected, reason: 'best_valid_checkpoint', valid_count: valid.length, candidate_count: candidates.length };
}

function asText(a: unknown, b: unknown): number {
  return Buffer.compare(Buffer.from(String(a ?? '')), Buffer.from(String(b ?? '')));
}
