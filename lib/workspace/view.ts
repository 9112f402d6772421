import { join } from 'node:path';
import type { Isolation } from '../model/experiment.ts';
import { listIfReadable } from '../system/files.ts';
import { isWithin, outermost } from '../system/paths.ts';

/** The fewest paths that cover all of a folder but those that are left out. A link stands for nothing of its own. */
export function allBut(path: string, leftOut: string[]): string[] {
  const below = leftOut.filter((each) => isWithin(path, each));
  if (below.length === 0) return [path];
  if (below.includes(path)) return [];
  return listIfReadable(path)
    .filter((entry) => !entry.isSymbolicLink())
    .flatMap(({ name }) => allBut(join(path, name), below));
}

/** What is hidden from a command that works in `cwd`. That may be the user's own project, with a suite in it. */
export function hiddenFrom(cwd: string, { hidden }: Pick<Isolation, 'hidden'>): string[] {
  const inside = hidden.filter((path) => isWithin(cwd, path));
  const around = hidden.filter((path) => !inside.includes(path));
  return [...outermost(around), ...outermost(inside.filter((path) => path !== cwd))];
}
