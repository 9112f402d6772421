// What the edits to a target mean for stored trials. Those of one version stand or fall together, since keeping only
// the ones that missed an edit would bias the arm's rate.

import type { Isolation, PlannedArm, PlannedCase } from '../model/experiment.ts';
import type { Plugin } from '../model/plugin.ts';
import type { Trial } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';
import { plural } from '../system/text.ts';
import { changedPaths, type Staged } from '../workspace/stage.ts';
import { leavesDoubt, reachedChange, reachOf } from './dependencies.ts';

export const DAMAGED = 'a stored file is damaged';

export type Standing =
  | { is: 'standing' }
  /** `reached` is an edit to what the case depends on. `doubted` is any other that could not be shown to be harmless. */
  | { is: 'reached' | 'doubted'; reason: string };

export interface EditLookup {
  pool: Pool;
  isolation: Isolation;
  snapshotOf(plugin: Plugin): Pick<Staged, 'id' | 'snapshot'>;
}

/** Says of each of an arm's stored trials how it stands with the version of the target that the arm loads. */
export function standings(
  planned: PlannedCase,
  arm: PlannedArm,
  trials: Trial[],
  { pool, snapshotOf }: EditLookup,
): (trial: Trial) => Standing {
  if (!arm.plugin) return () => ({ is: 'standing' });
  const now = snapshotOf(arm.plugin);
  const reach = reachOf(planned, arm.plugin, trials);
  const standingOf = (id: string | null): Standing => {
    const before = id ? pool.getSnapshot(id) : null;
    if (!before) return { is: 'reached', reason: DAMAGED };
    const reached = reachedChange(before, now.snapshot, reach);
    if (reached) return { is: 'reached', reason: `${reached} changed` };
    const changed = changedPaths(before, now.snapshot);
    const doubtful = trials.filter((trial) => trial.snapshot === id && isOwnWork(trial) && leavesDoubt(trial, arm));
    if (changed.length === 0 || doubtful.length === 0) return { is: 'standing' };
    const edit = `${changed[0]}${changed.length > 1 ? ` and ${plural(changed.length - 1, 'other file')}` : ''} changed`;
    return { is: 'doubted', reason: edit };
  };
  const known = new Map<string | null, Standing>([[now.id, { is: 'standing' }]]);
  return ({ snapshot }) => {
    const standing = known.get(snapshot) ?? standingOf(snapshot);
    known.set(snapshot, standing);
    return standing;
  };
}

/** An outage or a stop cuts a trial off whatever it has read, so leaving such a trial out favours no other. */
function isOwnWork({ failure }: Trial): boolean {
  return !failure || failure.kind === 'timeout' || failure.kind === 'crash';
}
