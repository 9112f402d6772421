import { dirname, join } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import { isStore } from '../store/store.ts';
import { NEVER_SEARCHED } from '../suite/discover.ts';
import { cached } from '../system/cached.ts';
import { isReadable, walkFiles } from '../system/files.ts';
import { repositoryRoot } from '../system/git.ts';
import { ignoreTest } from '../system/git-ignore.ts';
import { isFile, isWithin, realPath, relativePath } from '../system/paths.ts';
import { isVirtualEnvironment, leadsOutOfTarget } from '../target/bounds.ts';
import { isBesideProject } from '../target/plugin.ts';
import { isOwnOutput } from './own-output.ts';

const PACKAGE_FOLDERS = new Set(['node_modules', '.venv']);

export interface TargetFiles {
  /** Every file that decides reuse, from the target's root. */
  paths: string[];
  /** The folders of installed packages. `paths` lists the files of a virtual environment, unless it is `.venv`. */
  packages: string[];
}

export function listTarget(plugin: Plugin, leftOut: string[]): TargetFiles {
  const hidden = new Set([...leftOut, ...filesOfLacking(plugin)]);
  const leadsOut = leadsOutOfTarget(plugin);
  const packages: string[] = [];
  const skip = (path: string, name: string, isLink: boolean): boolean => {
    if (hidden.has(path) || isBesideProject(plugin, path)) return true;
    // The walk leaves one folder of packages before it enters the next.
    if (!packages.slice(-1).some((folder) => isWithin(folder, path))) {
      if (PACKAGE_FOLDERS.has(name) || isVirtualEnvironment(path)) packages.push(path);
      else if (isLink && leadsOut(path)) return true;
    }
    return NEVER_SEARCHED.has(name) || path.endsWith(join('.claude', 'worktrees')) || isStore(path);
  };
  // What cannot be read was reported as the cases were loaded. A sandbox mounts devices on some files' names.
  const files = walkFiles(plugin.root, { skip, onUnreadable: () => {} }).filter(
    ({ path }) => isFile(path) && isReadable(path) && !isOwnOutput(path, plugin),
  );
  return {
    paths: files.map(({ relative }) => relative),
    packages: packages.map((path) => relativePath(plugin.root, path)),
  };
}

/** The folder of the skill that a plugin lacks, unless that is the plugin's own or holds another of its parts. */
function filesOfLacking({ lacks, root, skills, agents }: Plugin): string[] {
  if (!lacks) return [];
  const { dir, file } = lacks;
  return [dir && dir !== root && ![...skills, ...agents].some((each) => isWithin(dir, each.file)) ? dir : file];
}

/** Tells whether git ignores a file of the target, under its own path or the one that it links to. */
export function ignoredIn({ root }: Plugin, globalFile: string | undefined): (file: string) => boolean {
  const tests = new Map<string, (path: string) => boolean>();
  const isIgnored = (path: string): boolean => {
    const top = repositoryRoot(dirname(path)) ?? root;
    return cached(tests, top, () => ignoreTest(top, globalFile))(path);
  };
  return (file) => isIgnored(file) || isIgnored(realPath(file));
}
