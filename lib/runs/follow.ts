import { setTimeout as sleep } from 'node:timers/promises';
import type { RunFolder, Store } from '../store/store.ts';

const POLL_MS = 200;
/** A run started in the background a moment ago has no folder yet. */
const START_GRACE_MS = 5000;

/** Waits until a run has ended, or the time is up. With no reference it takes the live run, else the latest. */
export async function follow(store: Store, reference: string | undefined, limitMs: number): Promise<RunFolder> {
  const start = Date.now();
  const newest = store.runs()[0]?.id;
  const find = (): RunFolder | undefined =>
    store.runs().find((each, index) => each.isLive() || (index === 0 && each.id !== newest));
  let run = reference ? store.findRun(reference) : find();
  while (!run && Date.now() - start < Math.min(limitMs, START_GRACE_MS)) {
    await sleep(POLL_MS);
    run = find();
  }
  run ??= store.findRun('latest');
  // One model's run is live a moment before the record that joins it to the others is written.
  while (run.whole().isLive() && Date.now() - start < limitMs) await sleep(POLL_MS);
  return reference?.includes(run.id) ? run : run.whole();
}
