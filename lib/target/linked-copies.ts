import { dirname, join } from 'node:path';
import { groupBy } from '../stats/summary.ts';
import { ancestors, realPath } from '../system/paths.ts';
import type { Targets } from './locate.ts';
import { hasManifest, holdsSkill } from './plugin.ts';

/**
 * The paths that only repeat another one, because a skill is linked into several hosts' folders.
 * Each plugin that ships the skill keeps its own path, since it loads the skill among different neighbours.
 * Where no plugin ships it, the real path is the one to keep.
 */
export function linkedCopies(files: string[], targets: Targets): Set<string> {
  const repeated = groupBy([...new Set(files)], realPath).filter((paths) => paths.length > 1);
  // One suite may be linked into two different skills, and then tests both.
  const groups = repeated.flatMap((paths) => groupBy(paths, realSkillAbove));
  return new Set(
    groups.flatMap((paths) => {
      const realFirst = paths.toSorted((a, b) => Number(realPath(b) === b) - Number(realPath(a) === a));
      const shipped = realFirst.filter((path) => realPluginAbove(path, targets));
      const byPlugin = groupBy(shipped.length > 0 ? shipped : realFirst, (path) => realPluginAbove(path, targets));
      const kept = byPlugin.map(([first]) => first);
      return paths.filter((path) => !kept.includes(path));
    }),
  );
}

/** A file that is in no skill stands for itself. */
function realSkillAbove(file: string): string {
  const dir = ancestors(dirname(file)).find(holdsSkill);
  return dir ? realPath(join(dir, 'SKILL.md')) : file;
}

/** Empty where there is none. */
function realPluginAbove(file: string, targets: Targets): string {
  const root = targets.enclosing(dirname(file))?.root;
  return root && hasManifest(root) ? realPath(root) : '';
}
