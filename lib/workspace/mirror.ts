import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isSystemError } from '../model/problem.ts';
import { isReadable, listIfReadable, removeTree } from '../system/files.ts';
import { realPath } from '../system/paths.ts';

/** Launchers and editable installs name their folder by its full path, and would run or change the original. */
const NAMES_ITS_PLACE = /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/__editable__[^/]*\.py$/;
const LARGEST_SCRIPT_BYTES = 256 * 1024;

export interface Relocation {
  /** Where a link to this path leads in the copy; null for none. */
  link(target: string): string | null;
  text(content: string): string;
}

/** The place that a link names, which may be another link. */
export function targetOf(link: string): string {
  const target = resolve(dirname(link), readlinkSync(link));
  return join(realPath(dirname(target)), basename(target));
}

/** A copy of a large folder that serves one trial after another. Only what a trial has changed is copied again. */
export class Mirror {
  readonly #source: string;
  readonly #restingPlace: string;
  /** By source, how each file was when we had copied it. No program can set a file's change time. */
  readonly #stamps = new Map<string, string>();

  constructor(source: string, folder: string) {
    this.#source = source;
    this.#restingPlace = join(folder, 'copy');
  }

  async moveTo(place: string, relocation: Relocation): Promise<void> {
    removeTree(place);
    mkdirSync(dirname(place), { recursive: true });
    if (lstatSync(this.#restingPlace, { throwIfNoEntry: false })) renameSync(this.#restingPlace, place);
    await this.#repair(this.#source, place, relocation);
  }

  takeBack(place: string): void {
    try {
      renameSync(place, this.#restingPlace);
    } catch (error) {
      // The trial has removed it.
      if (!isSystemError(error)) throw error;
    }
  }

  async #repair(from: string, to: string, relocation: Relocation): Promise<void> {
    // Other trials are being listened to meanwhile.
    await setImmediate();
    if (this.#renews(from, to)) {
      mkdirSync(to);
      this.#stamps.set(from, stampOf(to));
    }
    const entries = listIfReadable(from);
    const names = new Set(entries.map(({ name }) => name));
    for (const { name } of listIfReadable(to)) if (!names.has(name)) removeTree(join(to, name));
    for (const entry of entries) {
      const [original, copy] = [`${from}/${entry.name}`, `${to}/${entry.name}`];
      if (entry.isDirectory()) await this.#repair(original, copy, relocation);
      else if (this.#renews(original, copy)) {
        const target = entry.isSymbolicLink() && relocation.link(targetOf(original));
        if (target) symlinkSync(target, copy);
        else if (entry.isFile() && isReadable(original)) this.#copy(original, copy, relocation);
      }
    }
  }

  /** Removes a copy that is not as we left it. */
  #renews(original: string, copy: string): boolean {
    const stamp = stampOf(copy);
    if (stamp === this.#stamps.get(original)) return false;
    if (stamp) removeTree(copy);
    return true;
  }

  /** What depends on the copy's place gets no stamp, and so is made anew for each trial. */
  #copy(original: string, copy: string, relocation: Relocation): void {
    copyFileSync(original, copy, constants.COPYFILE_FICLONE);
    // Python would otherwise take what it has compiled to be out of date.
    if (original.endsWith('.py')) utimesSync(copy, new Date(), statSync(original).mtime);
    const isScript = NAMES_ITS_PLACE.test(original) && statSync(copy).size < LARGEST_SCRIPT_BYTES;
    const text = isScript ? readFileSync(copy, 'utf8') : '';
    const moved = text.includes('\0') ? text : relocation.text(text);
    if (moved === text) this.#stamps.set(original, stampOf(copy));
    else {
      const { mode } = statSync(copy);
      removeTree(copy);
      writeFileSync(copy, moved, { mode });
    }
  }
}

function stampOf(path: string): string {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat) return '';
  return stat.isDirectory() ? `${stat.mode}` : `${stat.ino} ${stat.size} ${stat.ctimeMs}`;
}
