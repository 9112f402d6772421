import { basename, dirname, join } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import { listFolder } from '../system/files.ts';
import { ancestors, isDirectory, isFile, isWithin, realPath } from '../system/paths.ts';
import { MARKETPLACE } from './dependencies.ts';
import type { Targets } from './locate.ts';
import { holdsSkill, MANIFEST } from './plugin.ts';
import { checkMarketplace } from './rules/marketplace.ts';
import type { Fault } from './rules/table.ts';

/** What some paths hold. */
export interface Survey {
  plugins: Plugin[];
  marketplaces: { root: string; faults: Fault[] }[];
  /** Whether a file lies at or below one of the paths, or in a plugin that a marketplace there lists. */
  holds(file: string): boolean;
}

/** Inputs of tests are often faulty on purpose. */
const NOT_SEARCHED = /^(node_modules|__pycache__|fixtures?|__fixtures__|testdata|evals|\.(?!claude$|agents$).*)$/;

/** Finds the marketplaces, plugins and loose skills at, around and below some real paths. */
export function survey(paths: string[], targets: Targets, skip = (_folder: string) => false): Survey {
  const plugins = new Set<Plugin>();
  const marketplaces: Survey['marketplaces'] = [];
  const scope = new Set(paths);
  const visited = new Set<string>();
  const loaded = new Set<string | null>();
  const add = (plugin: Plugin | null): void => {
    if (!plugin || plugins.has(plugin)) return;
    plugins.add(plugin);
    for (const { dir } of plugin.skills) loaded.add(dir);
  };
  const visit = (folder: string): void => {
    if (visited.has(folder) || loaded.has(folder)) return;
    visited.add(folder);
    const plugin = targets.at(folder);
    add(plugin);
    const marketplace = isFile(join(folder, MARKETPLACE)) ? checkMarketplace(folder) : null;
    if (marketplace) marketplaces.push({ root: folder, faults: marketplace.faults });
    if (marketplace?.local) {
      for (const each of marketplace.local.plugins.map(realPath)) {
        scope.add(each);
        visit(each);
      }
      marketplace.local.skills.forEach(visit);
    }
    // Without a manifest, skills/ may be a plain collection, so what it would not load as a plugin is a loose skill.
    const isClosed = marketplace
      ? marketplace.local !== null
      : plugin && (plugin.kind !== 'plugin' || isFile(join(folder, MANIFEST)));
    for (const entry of listFolder(folder)) {
      if (isClosed ? entry.name !== '.claude' : NOT_SEARCHED.test(entry.name)) continue;
      const child = join(folder, entry.name);
      const isPart = plugin && ['agents', 'commands', 'hooks'].includes(entry.name);
      if (!isPart && !skip(child) && (entry.isDirectory() || (entry.isSymbolicLink() && holdsSkill(child))))
        visit(child);
    }
  };
  for (const path of paths) {
    const folder = isDirectory(path) ? path : dirname(path);
    const around = targets.enclosing(folder);
    const isInside = around && around.root !== path && holdsPartOf(around, path);
    if (isInside) add(around);
    if (basename(path) === 'marketplace.json') visit(dirname(folder));
    else if (folder === path && !(isInside && isFile(join(around.root, MANIFEST)))) visit(path);
    else if (basename(path) === 'SKILL.md') visit(folder);
  }
  const held = new Map<string, boolean>();
  const holds = (file: string): boolean => {
    if (scope.has(file)) return true;
    const parent = dirname(file);
    const answer = held.get(parent) ?? (parent !== file && holds(parent));
    held.set(parent, answer);
    return answer;
  };
  return { plugins: [...plugins], marketplaces, holds };
}

/** Whether a path inside a target is, or holds, something that the target loads or would be expected to. */
function holdsPartOf(plugin: Plugin, path: string): boolean {
  const files = [...plugin.skills, ...plugin.agents, ...plugin.hooks].map(({ file }) => file);
  const own = ['skills', 'hooks', '.claude-plugin'].map((name) => join(plugin.root, name));
  return ancestors(path).some((each) => own.includes(each)) || files.some((file) => isWithin(path, file));
}
