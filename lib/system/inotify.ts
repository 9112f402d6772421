// Node's own watcher reports no read, so inotify is called directly.

import { closeSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, posix } from 'node:path';
import { isSystemError } from '../model/problem.ts';
import { attempt } from './attempt.ts';
import { installRoot } from './install.ts';

const NONBLOCK_AND_CLOEXEC = 0o4000 | 0o2000000;
/** The kernel merges an event with an equal one just before it. Reads and closes are watched to keep two opens apart. */
const [ACCESS, CLOSE, OPEN, OVERFLOW, IS_FOLDER] = [0x1, 0x18, 0x20, 0x4000, 0x40000000];
const HEADER_BYTES = 16;
const DRAIN_EVERY_MS = 50;
const events = Buffer.alloc(65_536);

let libc: { init(flags: number): number; watch(fd: number, path: string, mask: number): number } | undefined;

function loadLibc(): NonNullable<typeof libc> {
  // A native module cannot be bundled.
  const koffi: typeof import('koffi') = createRequire(join(installRoot, 'package.json'))('koffi');
  const own = koffi.load(null);
  return {
    init: own.func('int inotify_init1(int)'),
    watch: own.func('int inotify_add_watch(int, const char *, uint32_t)'),
  };
}

/**
 * Counts how often each file in some folders below `root` is opened, until the function that it gives is called.
 * That gives null if any open may have been missed.
 */
export function countOpens(root: string, folders: string[]): () => Map<string, number> | null {
  libc ??= attempt(loadLibc);
  if (!libc) return () => null;
  const { init, watch } = libc;
  const fd = init(NONBLOCK_AND_CLOEXEC);
  if (fd < 0) return () => null;
  const watched = new Map(folders.map((folder) => [watch(fd, join(root, folder), OPEN | ACCESS | CLOSE), folder]));
  const opens = new Map<string, number>();
  let isWhole = !watched.has(-1);
  const drain = (): void => {
    for (let size = readSome(fd); size > 0; size = readSome(fd)) {
      for (let at = 0; at < size; at += HEADER_BYTES + events.readUInt32LE(at + 12)) {
        const mask = events.readUInt32LE(at + 4);
        if (mask & OVERFLOW) isWhole = false;
        if (!(mask & OPEN) || mask & IS_FOLDER) continue;
        const name = events.toString('utf8', at + HEADER_BYTES, events.indexOf(0, at + HEADER_BYTES));
        const path = posix.join(watched.get(events.readInt32LE(at)) ?? '', name);
        opens.set(path, (opens.get(path) ?? 0) + 1);
      }
    }
  };
  const timer = setInterval(drain, DRAIN_EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    drain();
    closeSync(fd);
    return isWhole ? opens : null;
  };
}

function readSome(fd: number): number {
  try {
    return readSync(fd, events);
  } catch (error) {
    if (isSystemError(error) && error.code === 'EAGAIN') return 0;
    throw error;
  }
}
