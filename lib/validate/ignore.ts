import { dirname } from 'node:path';
import ignore from 'ignore';
import type { RunOptions } from '../model/options.ts';
import { isWithin, relativePath } from '../system/paths.ts';

export type IsSilenced = (found: { code: string; file: string | null }) => boolean;

/** Reads `ignore:` in skill-lab.yaml. Its paths are patterns as in a .gitignore beside that file. */
export function silencedBy({ ignore: entries = [], projectFile }: Partial<RunOptions>): IsSilenced {
  const root = dirname(projectFile?.path ?? '');
  const tests = entries.flatMap((entry): IsSilenced[] => {
    if (typeof entry === 'string') return [({ code }) => code === entry];
    return Object.entries(entry).map(([named, paths]) => {
      const patterns = ignore({ allowRelativePaths: true }).add(
        [paths].flat().map((each) => each.replace(/^\.\//, '/')),
      );
      return ({ code, file }) =>
        code === named && file !== null && isWithin(root, file) && patterns.ignores(relativePath(root, file));
    });
  });
  return (found) => tests.some((test) => test(found));
}
