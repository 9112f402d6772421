// Whether a stored trial still stands. Those of one version stand or fall together, since keeping only the ones that
// missed an edit would bias the arm's rate.

import type { StagedWorkspace, StartUp } from '../model/dependencies.ts';
import type { PlannedArm, PlannedCase } from '../model/experiment.ts';
import type { Plugin } from '../model/plugin.ts';
import type { RerunReason } from '../model/rerun-reason.ts';
import type { Trial } from '../model/trial.ts';
import { groupBy } from '../stats/summary.ts';
import { evidenceObjects } from '../store/contents.ts';
import { cached } from '../system/cached.ts';
import { currentRedactor } from '../system/redactor.ts';
import { stagedDifference } from '../workspace/staged-workspace.ts';
import { hashPackages } from './contents.ts';
import { changeBetween, forPreflight, reachedBy, seenInPreflight } from './dependencies.ts';
import type { Lookup } from './lookup.ts';

/** The model behind an id can drift, so a trial is not reused for ever. */
export const REUSE_DAYS = 30;

export type CacheStatus =
  | { is: 'hit' }
  /** Only a preflight or a run of the set-up script can tell. */
  | { is: 'unverified'; needs: keyof Observed }
  | { is: 'miss'; reason: RerunReason };

/** What a trial made today would meet. Each is absent until it has been looked at, and null if that failed. */
export interface Observed {
  startUp?: StartUp | null;
  /** `varies` where two runs of the script left different files. */
  workspace?: { staged: StagedWorkspace; varies: boolean } | null;
}

export interface Subject {
  planned: PlannedCase;
  arm: PlannedArm;
  observed: Observed;
  /** False where the trials are from before an update of the host. */
  isSameRelease: boolean;
}

const HIT: CacheStatus = { is: 'hit' };
const missFor = (reason: RerunReason | undefined): CacheStatus => (reason ? { is: 'miss', reason } : HIT);

export function worstOf(all: CacheStatus[]): CacheStatus {
  return all.find(({ is }) => is === 'miss') ?? all.find(({ is }) => is === 'unverified') ?? HIT;
}

/** Judges the trials that are stored under one key, which are given with the newest first. */
export function statusAmong(trials: Trial[], subject: Subject, lookup: Lookup): (trial: Trial) => CacheStatus {
  const { plugin } = subject.arm;
  const worked = trials.filter(isOwnWork);
  const known = new Map<string | null, CacheStatus>();
  const ofVersion = ({ snapshot }: Trial): CacheStatus =>
    plugin ? cached(known, snapshot, () => versionStatus(snapshot ?? '', plugin, worked, subject, lookup)) : HIT;
  const packagesOf = (trial: Trial): CacheStatus => {
    const hashes = worked.flatMap((each) => (isBeside(each, trial) && each.dependencies?.packages?.hash) || []);
    const stored = trial.dependencies?.packages?.hash ?? hashes[0];
    const isStale = plugin && stored && stored !== hashPackages(plugin, lookup);
    return missFor(isStale ? { kind: 'packages-changed' } : undefined);
  };
  return (trial) => {
    const edits = worstOf([ofVersion(trial), packagesOf(trial), workspaceStatus(trial, subject, lookup)]);
    return edits.is === 'miss' || trial.failure ? edits : worstOf([missFor(whyUnfit(trial, subject, lookup)), edits]);
  };
}

function isBeside(one: Trial, other: Trial): boolean {
  return one.snapshot === other.snapshot && one.run_id === other.run_id;
}

/** An outage or a stop cuts a trial off whatever it has read, so leaving such a trial out favours no other. */
function isOwnWork({ failure }: Trial): boolean {
  return !failure || failure.kind === 'timeout' || failure.kind === 'crash';
}

function versionStatus(id: string, plugin: Plugin, worked: Trial[], subject: Subject, lookup: Lookup): CacheStatus {
  const now = lookup.snapshotOf(plugin);
  if (id === now.id) return HIT;
  const before = id ? lookup.pool.getSnapshot(id) : null;
  if (!before) return missFor({ kind: 'trial-damaged' });
  const change = changeBetween(before, now.snapshot);
  const own = worked.filter(({ snapshot }) => snapshot === id);
  // An arm may have been filled up across edits that did not reach it.
  const latest = groupBy(worked, ({ repeat }) => String(repeat)).map(([newest]) => newest);
  for (const trial of new Set([...own, ...latest.filter(({ snapshot }) => snapshot !== now.id)])) {
    const reason = reachedBy(change, trial);
    if (reason) return missFor(reason);
  }
  const paths = forPreflight(change);
  const stored = own[0]?.dependencies?.start_up;
  if (!stored) return missFor({ kind: 'file-changed', path: change.paths[0] ?? '' });
  if (paths.length === 0) return HIT;
  const { startUp } = subject.observed;
  if (startUp === undefined) return { is: 'unverified', needs: 'startUp' };
  return missFor(seenInPreflight(change, paths, stored, startUp, subject.isSameRelease));
}

function workspaceStatus({ staged, run_id }: Trial, { observed: { workspace } }: Subject, lookup: Lookup): CacheStatus {
  if (!staged) return HIT;
  const isOwn = run_id === lookup.runId;
  if (workspace === undefined) return isOwn ? HIT : { is: 'unverified', needs: 'workspace' };
  if (workspace === null) return missFor({ kind: 'key-changed', part: 'setup' });
  const today = workspace.staged.map((each) => ({ ...each, path: currentRedactor().text(each.path) }));
  const path = stagedDifference(staged, today);
  const { varies } = workspace;
  return missFor(path === undefined || (isOwn && varies) ? undefined : { kind: 'workspace-changed', path, varies });
}

/** Why a trial cannot stand for one made today, though all that it met is the same. */
function whyUnfit(trial: Trial, { planned }: Subject, { pool, runId }: Lookup): RerunReason | undefined {
  const { timeoutSeconds: seconds } = planned.settings;
  if (trial.run_id !== runId) {
    if (Date.now() - Date.parse(trial.started_at) > REUSE_DAYS * 86_400_000)
      return { kind: 'trial-expired', days: REUSE_DAYS };
    // What it found outside its workspace is in no snapshot.
    if (trial.escapes.length > 0) return { kind: 'trial-escaped' };
    if (trial.duration_ms > seconds * 1000) return { kind: 'trial-too-slow', seconds };
  }
  return evidenceObjects(trial).every((hash) => pool.hasObject(hash)) ? undefined : { kind: 'trial-damaged' };
}
