import { rmdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { refuse } from '../model/problem.ts';
import { groupBy } from '../stats/summary.ts';
import { listFolder, removeTree, type Walked, walkFiles, writeJson } from '../system/files.ts';
import { isDirectory, isFile, statOf } from '../system/paths.ts';
import { evidenceObjects, snapshotObjects, trialIdsOf } from './contents.ts';
import type { Pool } from './pool.ts';
import { HEARTBEAT_MS, type RunFolder, type Store } from './store.ts';

export interface Limits {
  olderThanMs?: number;
  maxBytes?: number;
  dry?: boolean;
}

export interface Pruned {
  removed: string[];
  kept: string[];
  freed_bytes: number;
  remaining_bytes: number;
  /** Why the pool was left as it is. */
  pool_spared: string | null;
}

/** The names that any release has given the pool's files. Nothing else is ever removed from it. */
const POOL_FILE = /^(objects|trials|verdicts|replays|memos)\/([0-9a-f]+\/)?([0-9a-f]{32}(\.json)?|\.[\w-]+\.partial)$/;

const sizeOf = (files: Iterable<string>): number =>
  [...files].reduce((total, file) => total + (statOf(file)?.size ?? 0), 0);
const filesIn = (path: string): string[] =>
  isFile(path) ? [path] : walkFiles(path, { keepLinks: true }).map((each) => each.path);
const ownFiles = (run: RunFolder): string[] => run.ownEntries().flatMap(filesIn);
const poolFiles = ({ root }: Pool): Walked[] =>
  walkFiles(root, { keepLinks: true }).filter(({ relative }) => POOL_FILE.test(relative));

/** Removes the runs beyond the limits, and then whatever in the pool no remaining run refers to. */
export function prune(store: Store, limits: Limits): Pruned {
  if (store.isBeingPruned())
    refuse('STORE_BUSY', { file: store.root }, 'Another prune is at work here.', 'Let it finish.');
  const changes = !limits.dry && (store.runs().length > 0 || isDirectory(join(store.pool.root, 'objects')));
  if (changes && isFile(store.pruningFile) && !store.pruner()) {
    const message = 'A prune needs this name, and the file is not ours.';
    refuse('STORE_BUSY', { file: store.pruningFile }, message, 'Move it away while you prune.');
  }
  let saidAt = 0;
  // Said before looking for live runs. One that starts later sees it, and waits.
  const announce = (): void => {
    if (!changes || Date.now() - saidAt < HEARTBEAT_MS) return;
    saidAt = Date.now();
    try {
      writeJson(store.pruningFile, { pid: process.pid, host: hostname(), updated_at: new Date().toISOString() });
    } catch (error) {
      // A full disk is a good reason to prune, and no run can start on it.
      if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
  };
  try {
    announce();
    const { kept, removed, needed } = choose(store, limits, announce);
    const spared = whySpared(kept);
    const all = poolFiles(store.pool);
    const isNeeded = (path: string, relative: string): boolean =>
      needed.has(relative.startsWith('memos/') ? keyFolder(store.pool, basename(path, '.json')) : path);
    const unused = spared ? [] : all.filter(({ path, relative }) => !isNeeded(path, relative)).map(({ path }) => path);
    const freed = sizeOf([...unused, ...removed.flatMap(ownFiles)]);
    const total = sizeOf([...all.map(({ path }) => path), ...[...kept, ...removed].flatMap(ownFiles)]);
    if (changes) {
      for (const entry of removed.flatMap((run) => run.ownEntries())) removeTree(entry);
      // Trials go before their objects, so that a prune which is cut short leaves no trial that looks damaged.
      for (const file of unused.toReversed()) {
        announce();
        rmSync(file, { force: true });
      }
      for (const folder of new Set([...removed.map(({ dir }) => dir), ...unused.map(dirname)]))
        if (listFolder(folder).length === 0) rmdirSync(folder);
    }
    const ids = (runs: RunFolder[]): string[] => runs.map(({ id }) => id);
    return {
      removed: ids(removed),
      kept: ids(kept),
      freed_bytes: freed,
      remaining_bytes: total - freed,
      pool_spared: spared,
    };
  } finally {
    if (changes) rmSync(store.pruningFile, { force: true });
  }
}

/** Keeps runs from the newest back. A size limit never takes the newest, and no limit takes a live one. */
function choose(
  store: Store,
  { olderThanMs = Infinity, maxBytes = Infinity }: Limits,
  announce: () => void,
): { kept: RunFolder[]; removed: RunFolder[]; needed: Set<string> } {
  const [kept, removed, needed] = [[] as RunFolder[], [] as RunFolder[], new Set<string>()];
  const seen = new Set<string>();
  let [bytes, full] = [0, false];
  // The runs of several models stay or go together, since their table needs them all.
  for (const runs of groupBy(store.runs(), (run) => run.whole().id)) {
    announce();
    const live = runs.some((run) => run.isLive());
    if (!live && (full || Date.now() - Math.max(...runs.map(lastActive)) > olderThanMs)) {
      removed.push(...runs);
      continue;
    }
    const added = [...new Set(runs.flatMap((run) => [...filesOf(run, store.pool, seen)]))].filter(
      (file) => !needed.has(file),
    );
    bytes += sizeOf([...added.filter(isFile), ...runs.flatMap(ownFiles)]);
    full = bytes > maxBytes;
    if (full && !live && kept.length > 0) removed.push(...runs);
    else {
      kept.push(...runs);
      for (const file of added) needed.add(file);
    }
    // What a removed run refers to was not kept, so a live run further back must look at it anew.
    if (full) seen.clear();
  }
  return { kept, removed, needed };
}

function lastActive(run: RunFolder): number {
  const stamp = run.id.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z.*/s, '$1-$2-$3T$4:$5:$6Z');
  return Date.parse(run.progress()?.updated_at ?? stamp);
}

/** All that a run needs of the pool, and the folders of its keys. One that can be resumed needs all that is under them. */
function filesOf(run: RunFolder, pool: Pool, seen: Set<string>): Set<string> {
  const [card, manifest] = [run.tryScorecard(), run.tryManifest()];
  const underKeys = card?.complete ? [] : (manifest?.slots ?? []).flatMap((key) => pool.trialIdsIn(key));
  const snapshots = new Set((manifest ?? card)?.provenance.targets.map(({ snapshot }) => snapshot));
  const files = new Set<string>();
  for (const id of [...(card ? trialIdsOf(card) : []), ...run.notedTrials(), ...underKeys]) {
    const trial = seen.has(id) ? null : pool.getTrial(id);
    seen.add(id);
    if (!trial) continue;
    if (trial.snapshot) snapshots.add(trial.snapshot);
    const objects = evidenceObjects(trial).map((hash) => pool.objectPath(hash));
    const record = pool.trialPath(id);
    const results = filesIn(pool.verdictFolder(id));
    for (const file of [record, dirname(record), ...objects, ...results]) files.add(file);
  }
  for (const snapshot of snapshots)
    for (const hash of snapshotObjects(pool, snapshot)) files.add(pool.objectPath(hash));
  return files;
}

function keyFolder(pool: Pool, lastSeenKey: string): string {
  return join(pool.root, 'trials', pool.getLastSeen(lastSeenKey)?.slot ?? '');
}

function whySpared(kept: RunFolder[]): string | null {
  const live = kept.find((run) => run.isLive());
  if (live) return `${live.id} is live, and may use any stored trial`;
  const unread = kept.find((run) => run.isFromLaterRelease());
  return unread ? `a later release of Skill Lab wrote ${unread.id}` : null;
}
