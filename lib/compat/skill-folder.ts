import { refuse } from '../model/problem.ts';
import { absolute, isDirectory } from '../system/paths.ts';

export function skillFolder(path: string): string {
  if (!isDirectory(path))
    refuse('PATH_MISSING', { file: path }, 'There is no such directory.', "Give a skill's folder.");
  return absolute(path);
}
