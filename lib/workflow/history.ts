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
  for (const run of store
    .runs()
    .filter(({ id }) => id !== runId)
    .slice(0, RUNS_SEARCHED)) {
    const card = run.tryScorecard();
    if (card?.scripted !== scripted) continue;
    for (const { id, target, verdict, arms } of card.cases) {
      const key = `${target}\0${id}`;
      if (verdict && arms.with.score !== null && !found.has(key))
        found.set(key, { run_id: run.id, verdict, score: arms.with.score });
    }
  }
  return (id, target) => found.get(`${target}\0${id}`) ?? null;
}
