import { basename, dirname } from 'node:path';
import { findSkill, type Plugin } from '../model/plugin.ts';
import { walkFiles } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import type { Targets } from '../target/locate.ts';
import { readPlugin } from '../target/plugin.ts';
import { projectRoot } from '../target/project-root.ts';
import { isResultFolder, NEVER_SEARCHED } from './passed-over.ts';

const found = new WeakMap<Targets, Map<string, Plugin[][]>>();

/** The one plugin, loose skill, or folder of loose skills in a suite's project that has all these skills. */
export function targetWith(names: string[], file: string, targets: Targets): Plugin | undefined {
  const root = projectRoot(dirname(file));
  const byRoot = found.get(targets) ?? new Map<string, Plugin[][]>();
  const kinds = byRoot.get(root) ?? targetsBelow(root, targets);
  found.set(targets, byRoot.set(root, kinds));
  const holders = kinds.flatMap((all) => {
    const having = all.filter((each) => names.every((name) => findSkill(each, name)));
    // Other hosts' folders, such as .agents, often hold copies.
    const plain = having.filter((each) => !/[\\/]\./.test(each.root.slice(root.length)));
    return plain.length > 0 ? [plain] : having.length > 0 ? [having] : [];
  });
  const [only, other] = holders[0] ?? [];
  return other ? undefined : only;
}

/** The targets, and then each `skills/` of loose ones, taken as a plugin. */
function targetsBelow(root: string, targets: Targets): Plugin[][] {
  const skip = (path: string, name: string): boolean =>
    NEVER_SEARCHED.has(name) || ['fixtures', 'worktrees'].includes(name) || isResultFolder(path);
  const skills = walkFiles(root, { skip, onUnreadable: () => {} }).filter(({ path }) => basename(path) === 'SKILL.md');
  const holders = skills.flatMap(({ path }) => targets.enclosing(dirname(path)) ?? []);
  const own = [...new Set(holders)].filter((each) => isWithin(root, each.root));
  const above = own.flatMap(({ kind, root }) =>
    kind === 'skill' && basename(dirname(root)) === 'skills' ? dirname(dirname(root)) : [],
  );
  const together = [...new Set(above)]
    .filter((folder) => isWithin(root, folder))
    .flatMap((folder) => {
      const target = targets.at(folder);
      return target?.kind === 'skill' ? readPlugin(folder, 'plugin') : (target ?? []);
    });
  return [own, together];
}
