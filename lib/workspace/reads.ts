// Which files of a trial's copy of a plugin were opened, as the operating system saw it.

import { type Stats, utimesSync } from 'node:fs';
import { join, posix } from 'node:path';
import { RECORDERS, type Recorder } from '../model/dependencies.ts';
import { currentCaller } from '../system/caller.ts';
import { walkFiles } from '../system/files.ts';
import { countOpens } from '../system/inotify.ts';
import { lstatOf } from '../system/paths.ts';

/** For each file, inotify tells how often it was opened, and its access time when it last was. */
export type Opens = Map<string, { times: number; lastAtMs?: number }>;

/** Files that a host may open before any code does. */
const READ_TWICE = /\.md$|(^|\/)plugin\.json$/;
const DAY_S = 86_400;
/** A file that was changed, moved or linked to counts as read, whoever else opened it. */
const TOUCHED = { times: Number.POSITIVE_INFINITY };

/** The variable lets the recorder of macOS be tested on Linux. */
export function recorderHere(): Recorder {
  const asked = RECORDERS.find((each) => each === currentCaller().env.SKILL_LAB_RECORDER);
  return asked ?? (process.platform === 'linux' ? 'inotify' : 'access-times');
}

export interface Recording extends Disposable {
  /** Null if an open may have been missed. */
  stop(): Opens | null;
}

export function recordOpens(root: string): Recording {
  const files = walkFiles(root, { keepLinks: true }).flatMap(({ relative, isLink }) => (isLink ? [] : relative));
  const stop = (recorderHere() === 'inotify' ? byInotify : byAccessTimes)(root, files);
  const before = files.map((path) => statIn(root, path));
  let isOver = false;
  const finish = (): Opens | null => {
    if (isOver) return null;
    isOver = true;
    const opens = stop();
    for (const [index, path] of files.entries()) {
      // Other trials move the change time of a file that they share by a hard link.
      if (before[index]?.nlink === 1 && statIn(root, path)?.ctimeMs !== before[index].ctimeMs)
        opens?.set(path, TOUCHED);
    }
    return opens;
  };
  return { stop: finish, [Symbol.dispose]: finish };
}

function byInotify(root: string, files: string[]): () => Opens | null {
  const stop = countOpens(root, [...new Set(files.map(posix.dirname))]);
  return () => {
    const counts = stop();
    return counts && new Map([...counts].map(([path, times]) => [path, { times }]));
  };
}

/** A read moves an access time only while that is older than the modification time. */
function byAccessTimes(root: string, files: string[]): () => Opens {
  const shared = new Set(files.filter((path) => statIn(root, path)?.nlink !== 1));
  for (const path of files.filter((each) => !shared.has(each)))
    utimesSync(join(root, path), 0, Date.now() / 1000 + (READ_TWICE.test(path) ? DAY_S : 0));
  return () =>
    new Map(
      files.flatMap((path): [string, { times: number; lastAtMs?: number }][] => {
        const lastAtMs = statIn(root, path)?.atimeMs;
        if (shared.has(path)) return [[path, TOUCHED]];
        return lastAtMs ? [[path, { times: 1, lastAtMs: READ_TWICE.test(path) ? lastAtMs : Infinity }]] : [];
      }),
    );
}

/** A trial may have removed the file, or locked its folder. */
function statIn(root: string, path: string): Stats | undefined {
  return lstatOf(join(root, path));
}

/**
 * The files that were opened other than by the host as it started. `atStartUp` says how often it opens each, and
 * `codeFromMs` is a time before which nothing else could have.
 */
export function readsIn(opens: Opens, atStartUp: Record<string, number>, codeFromMs = 0): string[] {
  return [...opens]
    .filter(
      ([path, { times, lastAtMs }]) => times !== atStartUp[path] || (lastAtMs !== undefined && lastAtMs >= codeFromMs),
    )
    .map(([path]) => path)
    .sort();
}
