import { dirname, join, resolve } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import { isRecord } from '../system/documents.ts';
import { listIfReadable, tryReadJson } from '../system/files.ts';
import { isFile } from '../system/paths.ts';
import { type Targets, withinProject } from './locate.ts';
import { MANIFEST } from './plugin.ts';

export const MARKETPLACE = join('.claude-plugin', 'marketplace.json');

export interface Dependencies {
  found: Plugin[];
  /** As the manifest names them. */
  unmet: string[];
}

/** Finds a plugin's dependencies, and theirs, among the plugins given and those of its own marketplace. */
export function resolveDependencies(plugin: Plugin, given: Plugin[], targets: Targets): Dependencies {
  const found: Plugin[] = [];
  const unmet: string[] = [];
  const seen = new Set([plugin.name]);
  const visit = (dependent: Plugin): void => {
    for (const dependency of dependent.dependencies) {
      const [name = '', marketplace] = dependency.split('@');
      if (seen.has(name)) continue;
      seen.add(name);
      const match = given.find((each) => each.name === name) ?? findNeighbour(dependent, name, marketplace, targets);
      if (!match) unmet.push(dependency);
      else {
        found.push(match);
        visit(match);
      }
    }
  };
  visit(plugin);
  return { found, unmet };
}

function findNeighbour(plugin: Plugin, name: string, marketplace: string | undefined, targets: Targets): Plugin | null {
  const base = withinProject(plugin.root).find((folder) => isFile(join(folder, MARKETPLACE)));
  const catalogue = base && tryReadJson(join(base, MARKETPLACE));
  if (base && isRecord(catalogue)) {
    if (marketplace && marketplace !== catalogue.name) return null;
    const entry = [catalogue.plugins].flat().find((each) => isRecord(each) && each.name === name);
    const pluginRoot = isRecord(catalogue.metadata) ? String(catalogue.metadata.pluginRoot ?? '.') : '.';
    if (isRecord(entry) && typeof entry.source === 'string') {
      const listed = targets.at(resolve(base, entry.source)) ?? targets.at(resolve(base, pluginRoot, entry.source));
      if (listed) return listed;
    }
  }
  // With no catalogue to say, a marketplace's plugins stand side by side, or in categories that do.
  const parent = dirname(plugin.root);
  const categories = listIfReadable(dirname(parent)).map((entry) => join(dirname(parent), entry.name));
  const inPluginsFolder = /[\\/]plugins$/.test(dirname(parent));
  const folder = [parent, ...(inPluginsFolder ? [dirname(parent), ...categories] : [])]
    .map((each) => join(each, name))
    .find((each) => isFile(join(each, MANIFEST)));
  const neighbour = folder ? targets.at(folder) : null;
  return neighbour?.name === name ? neighbour : null;
}
