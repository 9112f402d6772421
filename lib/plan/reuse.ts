import type { Host } from '../hosts/host.ts';
import type { Isolation, PlannedArm, PlannedCase } from '../model/experiment.ts';
import { usesModel } from '../model/experiment.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import type { Failure, Trial } from '../model/trial.ts';
import { evidenceObjects } from '../store/contents.ts';
import type { Pool } from '../store/pool.ts';
import type { Staged } from '../workspace/stage.ts';
import { reachedChange, reachOf } from './reach.ts';
/** The model behind an id can drift, so a trial is not reused for ever. */
export const REUSE_DAYS = 30;
const DAMAGED = 'a stored file is damaged';

/** What it takes to look for stored trials. A dry run has this much too. */
export interface Lookup {
  pool: Pool;
  runId: string;
  host: Pick<Host, 'id' | 'whyStale'>;
  endpoint: string;
  isolation: Isolation;
  reuse: RunOptions['reuse'];
  scripted: boolean;
  snapshotOf(plugin: Plugin): Pick<Staged, 'id' | 'snapshot'>;
  /** The case that has each trial. Two with one key must not share any, since a comparison takes cases to be independent. */
  claims: Map<string, string>;
}

export interface StoredTrials {
  /** By repeat number. */
  ids: Map<number, string>;
  /** By repeat number, the failed attempts since the last one that finished. Trying again must not hide them. */
  failed: Map<number, Failure[]>;
  /** Why stored trials of this task no longer stand. */
  reason: string | null;
}

/** The stored trials of one arm that still stand. */
export function findReusable(keys: string[], planned: PlannedCase, arm: PlannedArm, lookup: Lookup): StoredTrials {
  const { pool, claims } = lookup;
  const ownOnly = lookup.reuse === 'fresh' || lookup.scripted || !usesModel(planned);
  const isOwn = (trial: Trial): boolean => trial.run_id === lookup.runId;
  const isFree = ({ id }: Trial): boolean => (claims.get(id) ?? planned.case.id) === planned.case.id;
  const records = keys.flatMap((key) => pool.trialIdsIn(key)).map((id) => ({ id, trial: pool.getTrial(id) }));
  const isDamaged = records.some(({ id }) => pool.damaged.has(pool.trialPath(id)));
  const found: StoredTrials = { ids: new Map(), failed: new Map(), reason: isDamaged ? DAMAGED : null };
  const order = (trial: Trial): string => `${Number(isOwn(trial))} ${trial.started_at}`;
  const all = records
    .flatMap(({ trial }) => (trial && (isOwn(trial) || !ownOnly) ? [trial] : []))
    .sort((a, b) => (order(a) < order(b) ? 1 : -1));
  if (all.length === 0) return found;
  // The reach is that of all the trials together. Keeping only those that missed an edited skill would bias its rate.
  const edited = arm.plugin
    ? editedSince(lookup.snapshotOf(arm.plugin), reachOf(planned, arm.plugin, all), pool)
    : () => null;
  const circumstances = {
    read: (hash: string) => pool.getObject(hash),
    planned,
    hasVariables: Object.keys(lookup.isolation.variables).length > 0,
  };
  for (const trial of all.filter(isFree)) {
    const { repeat, failure, earlier_attempts = [] } = trial;
    const attempts = failure && !edited(trial) ? [...earlier_attempts, failure] : [];
    if (!found.failed.has(repeat))
      found.failed.set(
        repeat,
        attempts.filter(({ kind }) => kind !== 'not-run'),
      );
    if (failure || found.ids.has(repeat)) continue;
    const reason =
      edited(trial) ??
      (isOwn(trial) ? null : unfitness(trial, planned)) ??
      damage(trial, pool) ??
      lookup.host.whyStale(trial, circumstances);
    if (reason) found.reason ??= reason;
    else found.ids.set(repeat, trial.id);
  }
  for (const id of found.ids.values()) claims.set(id, planned.case.id);
  return found;
}

function editedSince(
  staged: Pick<Staged, 'id' | 'snapshot'>,
  reach: string[],
  pool: Pool,
): (trial: Trial) => string | null {
  const reasons = new Map<string | null, string | null>([[staged.id, null]]);
  return ({ snapshot: id }) => {
    if (!reasons.has(id)) {
      const snapshot = id ? pool.getSnapshot(id) : null;
      const path = snapshot && reachedChange(snapshot, staged.snapshot, reach);
      reasons.set(id, snapshot ? (path ? `${path} changed` : null) : DAMAGED);
    }
    return reasons.get(id) ?? null;
  };
}

/** Why a trial of another run cannot stand for one made today, though its inputs were the same. */
function unfitness({ started_at, escapes, duration_ms }: Trial, { settings }: PlannedCase): string | null {
  if (Date.now() - Date.parse(started_at) > REUSE_DAYS * 86_400_000)
    return `the stored trials are over ${REUSE_DAYS} days old`;
  // What it found outside its workspace is in no snapshot.
  if (escapes.length > 0) return 'a stored trial reached outside its workspace';
  const { timeoutSeconds } = settings;
  return duration_ms > timeoutSeconds * 1000 ? `a stored trial took longer than today's ${timeoutSeconds} s` : null;
}

function damage(trial: Trial, pool: Pool): string | null {
  return evidenceObjects(trial).every((hash) => pool.hasObject(hash)) ? null : DAMAGED;
}
