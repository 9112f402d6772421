import { readFileSync } from 'node:fs';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { messageOf } from '../model/problem.ts';
import { NOT_APPLIED } from '../model/search.ts';
import { writeAtomic } from '../system/files.ts';
import { displayPath } from '../system/paths.ts';

/** One of the skill's files, as the search found it and as a candidate would have it. */
export interface FileChange {
  file: string;
  before: Buffer;
  after: Buffer;
}

export function diffOf(changes: FileChange[], cwd: string): string | null {
  const patches = changes.map(({ file, before, after }) => {
    const name = displayPath(file, cwd);
    const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
    return createTwoFilesPatch(name, name, before.toString(), after.toString(), undefined, undefined, options);
  });
  return patches.join('') || null;
}

/** Writes all of the files or none. Gives null once they are written, and otherwise why they were not. */
export function applyChanges(changes: FileChange[], scripted: boolean, cwd: string): string | null {
  if (scripted) return `${NOT_APPLIED}, because a rehearsal says nothing about a real model.`;
  const written: FileChange[] = [];
  try {
    const changed = changes.find(({ file, before }) => !readFileSync(file).equals(before));
    if (changed) return `${NOT_APPLIED}, because ${displayPath(changed.file, cwd)} changed during the search.`;
    for (const change of changes) {
      writeAtomic(change.file, change.after);
      written.push(change);
    }
    return null;
  } catch (error) {
    for (const { file, before } of written) writeAtomic(file, before);
    return `${NOT_APPLIED}: ${messageOf(error)}`;
  }
}
