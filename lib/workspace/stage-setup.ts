// A set-up script may find other files by its own path, or ask git about its own folder, which no copy can reproduce
// in full. So the original runs for as long as its case's folder is as it was staged, and the copy runs after an edit.
import { mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import type { SetupFile } from '../model/case.ts';
import { refuse } from '../model/problem.ts';
import { NEVER_SEARCHED } from '../suite/passed-over.ts';
import { copyFile, isReadable, listIfReadable, type Walked, walkFiles } from '../system/files.ts';
import { hashOfFile, hashValue } from '../system/hash.ts';
import { ancestors, isWithin, statOf } from '../system/paths.ts';

function filesIn(folder: string, onEmptyFolder?: (relative: string) => void): Walked[] {
  const skip = (_: string, name: string): boolean => NEVER_SEARCHED.has(name);
  return walkFiles(folder, { skip, keepLinks: true, onEmptyFolder, onUnreadable: () => {} });
}

function stampOf(folder: string): string {
  return hashValue(filesIn(folder).map(({ path }) => [path, statOf(path)?.size, statOf(path)?.ctimeMs]));
}

export function placeIn(root: string, path: string): string {
  return join(root, path.slice(parse(path).root.length));
}

/** Copies the script and its case's folder, each under its whole path. */
export function stageSetup(script: string, caseFile: string, into: string): SetupFile {
  const folder = isWithin(dirname(caseFile), script) ? dirname(caseFile) : dirname(script);
  const copyOf = (path: string): string => placeIn(into, path);
  const stamp = stampOf(folder);
  copyFile(script, copyOf(script));
  const onEmptyFolder = (relative: string): void => void mkdirSync(copyOf(join(folder, relative)), { recursive: true });
  const files = filesIn(folder, onEmptyFolder).filter(({ path }) => !isWithin(path, script));
  for (const { path, isLink } of files) {
    mkdirSync(dirname(copyOf(path)), { recursive: true });
    if (isLink) symlinkSync(readlinkSync(path), copyOf(path));
    else if (isReadable(path)) copyFile(path, copyOf(path));
  }
  return { file: copyOf(script), original: { file: script, folder, stamp, stagedIn: into } };
}

/** Puts links around the copy to what is around the original, so that a path through `..` leads there. */
function linkSurroundings(folder: string, stagedIn: string): void {
  for (const above of ancestors(folder)) {
    const taken = new Set(listIfReadable(placeIn(stagedIn, above)).map(({ name }) => name));
    for (const { name } of listIfReadable(above)) {
      const path = join(above, name);
      const isWanted = above !== folder || NEVER_SEARCHED.has(name);
      if (isWanted && !taken.has(name) && statOf(path)) symlinkSync(path, placeIn(stagedIn, path));
    }
  }
}

/** Runs a set-up script as it was when it was staged. */
export async function asStaged<T>({ file, original }: SetupFile, run: (file: string) => Promise<T>): Promise<T> {
  if (!original) return run(file);
  if (stampOf(original.folder) !== original.stamp) {
    linkSurroundings(original.folder, original.stagedIn);
    return run(file);
  }
  const result = await run(original.file);
  // Bash reads a script as it goes.
  if (isReadable(original.file) && hashOfFile(original.file) === hashOfFile(file)) return result;
  return refuse('SETUP_FAILED', { file: original.file }, 'The set-up script was edited while it ran.', 'Run again.');
}
