import { trialsOf } from '../model/case-result.ts';
import type { Scorecard } from '../model/scorecard.ts';
import type { TrialRecord } from '../model/trial.ts';
import type { Pool } from './pool.ts';

/** The objects that hold a trial's stream and its workspace. */
export function evidenceObjects({ stream, files, outside_files = [], wiring }: TrialRecord): string[] {
  const contents = [...files, ...outside_files].flatMap(({ type, hash, before }) => [
    type === 'file' || type === 'executable' ? hash : undefined,
    before,
  ]);
  return [stream, wiring?.seen, ...contents].filter((hash) => typeof hash === 'string');
}

/** A snapshot's own object, and those of its files. Some are listed in it but were never stored. */
export function snapshotObjects(pool: Pool, snapshot: string): string[] {
  return [snapshot, ...Object.values(pool.getSnapshot(snapshot) ?? {}).map(({ hash }) => hash)];
}

export function trialIdsOf(card: Scorecard): string[] {
  return card.cases.flatMap(trialsOf).flatMap(({ id }) => id ?? []);
}

/** Copies all that a scorecard refers to into another pool. Gives the trials that could not be copied whole. */
export function copyContents(card: Scorecard, from: Pool, to: Pool): string[] {
  const copy = (hash: string): boolean => {
    if (to.holds(hash) && to.hasObject(hash)) return true;
    if (!from.holds(hash) || !from.hasObject(hash)) return false;
    to.copyObject(hash, from);
    return true;
  };
  const snapshots = new Set(card.provenance.targets.map(({ snapshot }) => snapshot));
  const lost = trialIdsOf(card).filter((id) => {
    const trial = from.getTrial(id);
    if (!trial || !evidenceObjects(trial).every(copy)) return true;
    if (trial.snapshot) snapshots.add(trial.snapshot);
    to.copyTrial(id, from);
    return false;
  });
  for (const snapshot of snapshots) snapshotObjects(from, snapshot).forEach(copy);
  return lost;
}
