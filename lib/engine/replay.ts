// A hook or a shell command can read any file of a target and leave no trace. So a stored trial is acted out again,
// with its recorded replies in place of the model: once with the edited target, and once with the one that it had.
// It stands if the two replays send the same requests and leave the same files, and both follow the recording.

import { chmodSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { KeyedArm, KeyedCase } from '../cache/keyed-case.ts';
import type { Connection, Replayed } from '../hosts/host.ts';
import type { Plugin } from '../model/plugin.ts';
import { isSystemError, refuse, UserError } from '../model/problem.ts';
import type { Snapshot, Trial } from '../model/trial.ts';
import { Pool } from '../store/pool.ts';
import { discardTree, listFolder, writeAtomic } from '../system/files.ts';
import { ancestors, isWithin, realPath } from '../system/paths.ts';
import { readPlugin } from '../target/plugin.ts';
import { changedPaths } from '../workspace/stage.ts';
import { imprintOf, outlineOf, placesOf, relocate } from './imprint.ts';
import { attemptTrial, type TrialContext } from './trial.ts';

export interface ReplayContext extends TrialContext {
  connection: Connection;
}

interface Subject {
  testCase: KeyedCase;
  keyed: KeyedArm;
  trial: Trial;
}

/** Whether a stored trial stands for the version of the target that an arm loads. The answer is kept in the pool. */
export async function checkByReplay(
  testCase: KeyedCase,
  keyed: KeyedArm,
  id: string,
  context: ReplayContext,
): Promise<boolean> {
  const { pool, signal } = context;
  const [trial, { plugin }] = [pool.getTrial(id), keyed.arm];
  const before = trial?.snapshot && pool.getSnapshot(trial.snapshot);
  if (!trial || !before || !plugin || signal.aborted) return false;
  const subject = { testCase, keyed, trial };
  const now = context.snapshotOf(plugin);
  const asItWas = (root: string): void => restore(root, plugin, before, now.snapshot, pool);
  // The edited version goes first, so that what a hook caches outside the trial cannot hide the edit from it.
  const imprint = await replay(subject, context);
  const isProven = pool.replaysOf(id).some((earlier) => earlier.stands && earlier.imprint === imprint);
  const stands = imprint !== null && (isProven || imprint === (await replay(subject, context, asItWas)));
  if (!signal.aborted) pool.putReplay(id, now.id, { stands, imprint });
  return stands;
}

/** Gives the hash of all that a replay sent and left; null if it did not follow the recording. */
async function replay(
  { testCase, keyed, trial }: Subject,
  context: ReplayContext,
  alter?: (root: string) => void,
): Promise<string | null> {
  const { connection, scratch } = context;
  const pool = new Pool(scratch.newFolder());
  let replayed: Replayed | undefined;
  const setting: TrialContext = {
    ...context,
    pool,
    placement: { ...context.placement, keepWorkspace: false },
    // A commit's hash covers its time.
    clock: { GIT_AUTHOR_DATE: trial.started_at, GIT_COMMITTER_DATE: trial.started_at },
    install(plugin, folder) {
      const copy = context.install(plugin, folder);
      if (plugin === keyed.arm.plugin) alter?.(copy.root);
      return copy;
    },
    connection: {
      ask: () => Promise.reject(new Error('A replay may not ask a model.')),
      async run(request) {
        const { root, folder } = request.workspace;
        const recorded = context.pool.getObject(trial.stream ?? '').toString();
        const stream = relocate(recorded, placesOf(trial), placesOf({ workspace: root, replay: { folder } }));
        replayed = await connection.replay(request, stream.split('\n'));
        return replayed.hostResult;
      },
    },
  };
  try {
    const task = { testCase, keyed, repeat: trial.repeat, storedId: undefined, earlier: [], judgePrompt: undefined };
    // It is compared with a stored trial, so it is stored in the same way.
    const record = pool.putTrial('replay', await attemptTrial(task, setting, () => {}));
    if (!replayed?.requests || record.failure) return null;
    const follows = (await outlineOf(record, pool, replayed)) === (await outlineOf(trial, context.pool, replayed));
    return follows ? await imprintOf(record, pool, replayed) : null;
  } catch (error) {
    if (error instanceof UserError || isSystemError(error)) return null;
    throw error;
  } finally {
    discardTree(pool.root);
  }
}

/** Turns a trial's copy of the target back into an earlier version. */
function restore(root: string, plugin: Plugin, before: Snapshot, now: Snapshot, pool: Pool): void {
  const paths = changedPaths(before, now);
  const cannot = (): never => refuse('STORE_DAMAGED', null, 'The earlier version cannot be restored.', '');
  // Installed packages are links to the user's own folders.
  if (!paths.every((path) => isWithin(root, realPath(join(root, path))))) cannot();
  for (const path of paths.filter((each) => now[each])) {
    rmSync(join(root, path));
    for (const folder of ancestors(dirname(join(root, path)))) {
      if (folder === root || listFolder(folder).length > 0) break;
      rmdirSync(folder);
    }
  }
  for (const path of paths) {
    const [file, was] = [join(root, path), before[path]];
    if (!was) continue;
    writeAtomic(file, pool.getObject(was.hash));
    if (was.executable) chmodSync(file, 0o755);
  }
  // The user has trusted today's commands, and no others that a store may hold.
  if (commandsOf(readPlugin(root, plugin.kind)).some((command) => !commandsOf(plugin).includes(command))) cannot();
}

function commandsOf({ hooks, servers, skills }: Plugin): string[] {
  return [...[...hooks, ...servers].map(({ command }) => command), ...skills.flatMap(({ ownCode }) => ownCode)];
}
