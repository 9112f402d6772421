import { resolve } from 'node:path';
import { refuse } from '../model/problem.ts';
import { isDirectory } from '../system/paths.ts';

export function skillFolder(path: string): string {
  if (!isDirectory(path))
    refuse('PATH_MISSING', { file: path }, 'There is no such directory.', "Give a skill's folder.");
  return resolve(path);
}
