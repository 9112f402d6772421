import { posix, resolve } from 'node:path';
import picomatch from 'picomatch';
import { walkFiles } from '../system/files.ts';
import { isDirectory, relativePath } from '../system/paths.ts';
import { NEVER_SEARCHED } from './passed-over.ts';

/** The files that a glob matches, from a folder. */
export function filesMatching(folder: string, glob: string): string[] {
  const { base, isGlob } = picomatch.scan(glob);
  const start = resolve(folder, isGlob ? base : posix.dirname(glob));
  const fits = picomatch(posix.normalize(glob));
  const depth = glob.includes('**') ? Infinity : glob.split('/').length;
  const skip = (path: string, name: string): boolean =>
    NEVER_SEARCHED.has(name) || relativePath(start, path).split('/').length > depth;
  const found = isDirectory(start) ? walkFiles(start, { skip, onUnreadable: () => {} }) : [];
  return found.map(({ path }) => path).filter((path) => fits(relativePath(folder, path)));
}
