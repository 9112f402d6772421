import { randomUUID } from 'node:crypto';
import { accessSync, constants, mkdirSync, mkdtempSync, statfsSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { currentCaller, homeOf } from '../system/caller.ts';
import { discardTree, listIfReadable, removeTree, tryReadJson } from '../system/files.ts';
import { repositoryRoot } from '../system/git.ts';
import { isAlive } from '../system/orphans.ts';
import { isDirectory, isWithin, realPath, statOf } from '../system/paths.ts';

/** Sockets are made below it, and their paths may have only about 100 characters. */
const LONGEST_ROOT = 28;
const PREFIX = 'sl-';
const OWNER_FILE = 'skill-lab-owner.json';
const ABANDONED_AFTER_MS = 86_400_000;
const LEAST_FREE_BYTES = 16 * 1024 * 1024;

/** Inside a sandbox, /tmp may be there and read-only. */
function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** A temporary folder outside the home folder and any repository, whose memory files and history would leak into a trial. */
export function temporaryRoot(): string {
  const usual = currentCaller().env.TMPDIR || tmpdir();
  const candidates = [usual, '/tmp', '/var/tmp'].filter(isDirectory).filter(isWritable).map(realPath);
  const clean = candidates.filter((each) => !isWithin(realPath(homeOf()), each) && !repositoryRoot(each));
  return clean.find((each) => each.length <= LONGEST_ROOT) ?? clean[0] ?? realPath(usual);
}

/** `family` is the process tag. */
const ownerSchema = z.object({ pid: z.number(), host: z.string(), family: z.uuid() });

/** Null for any folder that is not a run's. */
export function ownerOf(root: string): z.infer<typeof ownerSchema> | null {
  return ownerSchema.safeParse(tryReadJson(join(root, OWNER_FILE))).data ?? null;
}

/**
 * Removes what runs left behind when their watchdogs died with them, as in a power cut. A process in a container may
 * look dead from here, so the folder must have lain untouched for long, too.
 */
export function removeAbandoned(parent: string = temporaryRoot()): void {
  for (const { name } of listIfReadable(parent).filter(
    (entry) => entry.name.startsWith(PREFIX) && entry.isDirectory(),
  )) {
    const root = join(parent, name);
    const owner = Date.now() - (statOf(root)?.mtimeMs ?? Date.now()) > ABANDONED_AFTER_MS && ownerOf(root);
    try {
      if (owner && owner.host === hostname() && !isAlive(owner.pid)) removeTree(root);
    } catch {
      // Another run is removing it too, or it is another user's.
    }
  }
}

/** All the temporary files of one run. */
export class Scratch {
  readonly root = mkdtempSync(join(temporaryRoot(), PREFIX));
  /** The tag of every process that works in it. */
  readonly processTag = randomUUID();
  #count = 0;

  constructor() {
    const owner = { pid: process.pid, host: hostname(), family: this.processTag };
    writeFileSync(join(this.root, OWNER_FILE), JSON.stringify(owner));
  }

  /** A trial whose own writes fail would only look like a bad one. */
  isFull(): boolean {
    const { blocks, bavail, bsize } = statfsSync(this.root);
    return blocks > 0 && bavail * bsize < LEAST_FREE_BYTES;
  }

  readonly newFolder = (): string => {
    const folder = join(this.root, (++this.#count).toString(36));
    mkdirSync(folder);
    return folder;
  };

  [Symbol.dispose](): void {
    discardTree(this.root);
  }
}

/** Temporary folders that last until it is disposed of. Nothing is made until one is asked for. */
export function temporaryFolders(): Disposable & Pick<Scratch, 'newFolder'> {
  let scratch: Scratch | undefined;
  return {
    newFolder() {
      scratch ??= new Scratch();
      return scratch.newFolder();
    },
    [Symbol.dispose]: () => scratch?.[Symbol.dispose](),
  };
}
