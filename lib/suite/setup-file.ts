import { dirname, relative, resolve } from 'node:path';
import type { SetupFile } from '../model/case.ts';
import { isReadable, walkFiles } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { NEVER_SEARCHED } from './passed-over.ts';

/** A case's set-up script. It may read any file of the case's folder, apart from those that are `known` to serve otherwise. */
export function setupFile(file: string, folder: string, known: string[]): SetupFile {
  const others = new Set([file, ...['result.md', 'results', ...known].map((path) => resolve(folder, path))]);
  const skip = (path: string, name: string, isLink: boolean): boolean =>
    isLink || others.has(path) || NEVER_SEARCHED.has(name) || !isReadable(path);
  const found = isWithin(folder, file) ? walkFiles(folder, { skip }) : [];
  return { file, data: found.map(({ path }) => relative(dirname(file), path).replaceAll('\\', '/')) };
}
