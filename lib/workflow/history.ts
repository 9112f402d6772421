import type { CaseResult } from '../model/case-result.ts';
import type { Store } from '../store/store.ts';

const RUNS_SEARCHED = 20;

/** Each case's verdict in the last earlier run that measured it. Rehearsals and real runs are never compared. */
export function previousResults(
  store: Store,
  runId: string,
  scripted: boolean,
): (id: string, target: string | null) => CaseResult['previous'] {
  const found = new Map<string, CaseResult['previous']>();
  const unread = store
    .runs()
    .filter(({ id }) => id !== runId)
    .slice(0, RUNS_SEARCHED);
  const readNext = (): void => {
    const card = unread.shift()?.tryScorecard();
    if (card?.scripted !== scripted) return;
    for (const { id, target, verdict, arms } of card.cases) {
      const key = `${target}\0${id}`;
      if (verdict && arms.with.score !== null && !found.has(key))
        found.set(key, { run_id: card.run_id, verdict, score: arms.with.score });
    }
  };
  return (id, target) => {
    const key = `${target}\0${id}`;
    // Scorecards can be large, and the last one usually answers for every case.
    while (!found.has(key) && unread.length > 0) readNext();
    return found.get(key) ?? null;
  };
}
