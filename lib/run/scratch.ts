import { mkdirSync, mkdtempSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../system/files.ts';
import { repositoryRoot } from '../system/git.ts';
import { isDirectory, isWithin, realPath } from '../system/paths.ts';

/** Sockets are made below it, and their paths may have only about 100 characters. */
const LONGEST_ROOT = 28;

/** A temporary folder outside the home folder and any repository, whose memory files and history would leak into a trial. */
export function temporaryRoot(): string {
  const candidates = [tmpdir(), '/tmp', '/var/tmp'].filter(isDirectory).map(realPath);
  const clean = candidates.filter((each) => !isWithin(realPath(homedir()), each) && !repositoryRoot(each));
  return clean.find((each) => each.length <= LONGEST_ROOT) ?? clean[0] ?? realPath(tmpdir());
}

/** All the temporary files of one run. */
export class Scratch {
  readonly root = mkdtempSync(join(temporaryRoot(), 'sl-'));
  #count = 0;

  readonly newFolder = (): string => {
    const folder = join(this.root, (++this.#count).toString(36));
    mkdirSync(folder);
    return folder;
  };

  remove(): void {
    removeTree(this.root);
  }
}
