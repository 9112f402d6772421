import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import type { Snapshot } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';
import { isStore } from '../store/store.ts';
import { NEVER_SEARCHED, suitePathsIn } from '../suite/discover.ts';
import { copyFile, isExecutable, isReadable, walkFiles } from '../system/files.ts';
import { hashOf, hashValue } from '../system/hash.ts';
import { isWithin, realPath, relativePath } from '../system/paths.ts';
import { isPrivateFile } from '../system/private-files.ts';
import type { Redactor } from '../system/redactor.ts';
import { readDefinition } from '../target/header.ts';
import { MANIFEST } from '../target/plugin.ts';
import { isOwnOutput } from './own-output.ts';

/** A copy of a target without its suites, made once as the run begins, so that a later edit cannot change what is tested. */
export interface Staged {
  plugin: Plugin;
  dir: string;
  snapshot: Snapshot;
  /** The snapshot's object in the pool. */
  id: string;
  /** Installed packages, by their path in the target. They are linked, not copied, and their lockfile stands for them. */
  packages: string[];
  /** Its suites, and whatever else was left out of the copy. */
  leftOut: string[];
  /** By hash, the copies of files that stay out of the pool because they hold a secret. */
  unstored: Map<string, string>;
}

const PACKAGE_FOLDERS = new Set(['node_modules', '.venv']);
const PROJECT_PARTS = ['skills', 'agents', 'commands'];

function listTarget(plugin: Plugin, leftOut: string[]): { paths: string[]; packages: string[] } {
  const hidden = new Set(leftOut);
  const packages: string[] = [];
  const skip = (path: string, name: string): boolean => {
    if (
      hidden.has(path) ||
      (plugin.kind === 'project' && dirname(path) === plugin.root && !PROJECT_PARTS.includes(name))
    )
      return true;
    if (PACKAGE_FOLDERS.has(name)) packages.push(relativePath(plugin.root, path));
    return NEVER_SEARCHED.has(name) || path.endsWith(join('.claude', 'worktrees')) || isStore(path);
  };
  // What cannot be read was reported as the cases were loaded.
  const files = walkFiles(plugin.root, { skip, onUnreadable: () => {} }).filter(
    ({ path }) => isReadable(path) && !isOwnOutput(path, plugin),
  );
  return { paths: files.map(({ relative }) => relative), packages };
}

function snapshotOf(
  plugin: Plugin,
  root: string,
  paths: string[],
  keep?: (path: string, content: Buffer) => void,
): Snapshot {
  const definitions = new Set([...plugin.skills, ...plugin.agents].map(({ file }) => relativePath(plugin.root, file)));
  const entries = paths.map((path): [string, Snapshot[string]] => {
    const file = join(root, path);
    const content = readFileSync(file);
    keep?.(path, content);
    const definition = definitions.has(path) ? readDefinition(file) : undefined;
    // With no description, the start of the body may stand in the listing.
    const head = definition && hashValue([definition.header, definition.fields.description ? '' : definition.body]);
    return [path, { hash: hashOf(content), executable: isExecutable(file), ...(head ? { head } : {}) }];
  });
  return Object.fromEntries(entries);
}

export interface StageContext {
  newFolder(): string;
  pool: Pool;
  redactor: Redactor;
  /** More to leave out: the store, and the suites that this run found. */
  hidden: string[];
}

function leftOutOf(plugin: Plugin, hidden: string[]): string[] {
  return [...suitePathsIn(plugin), ...hidden.filter((path) => path !== plugin.root && isWithin(plugin.root, path))];
}

export function stage(plugin: Plugin, { newFolder, pool, redactor, hidden }: StageContext): Staged {
  const leftOut = leftOutOf(plugin, hidden);
  const { paths, packages } = listTarget(plugin, leftOut);
  const dir = newFolder();
  for (const path of paths) copyFile(join(plugin.root, path), join(dir, path));
  const unstored = new Map<string, string>();
  const snapshot = snapshotOf(plugin, dir, paths, (path, content) => {
    if (isPrivateFile(basename(path))) return;
    if (redactor.bytes(content) === content) pool.putObject(content);
    else unstored.set(hashOf(content), join(dir, path));
  });
  const stored = Object.fromEntries(Object.entries(snapshot).map(([path, file]) => [redactor.text(path), file]));
  return { plugin, dir, snapshot, id: pool.putObject(JSON.stringify(stored)), packages, leftOut, unstored };
}

/** The target's files as they are now, and the id that staging would give them. Nothing is written. */
export function unstaged(plugin: Plugin, hidden: string[]): Pick<Staged, 'id' | 'snapshot'> {
  const snapshot = snapshotOf(plugin, plugin.root, listTarget(plugin, leftOutOf(plugin, hidden)).paths);
  return { snapshot, id: hashOf(JSON.stringify(snapshot)) };
}

/** The files that have changed since a target was staged. A log of ours was still empty then, and is known only now. */
export function changedSince({ plugin, leftOut, snapshot }: Staged): string[] {
  const changed = changedPaths(snapshot, unstaged(plugin, leftOut).snapshot);
  return changed.filter((path) => !isOwnOutput(join(plugin.root, path), plugin));
}

export function changedPaths(before: Snapshot, after: Snapshot): string[] {
  const differs = (path: string): boolean =>
    before[path]?.hash !== after[path]?.hash || before[path]?.executable !== after[path]?.executable;
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].filter(differs).sort();
}

export interface Installed {
  plugin: Plugin;
  /** The real folders of its packages, to which the copy has links. */
  packages: string[];
  /** The folder that the host is given to load. */
  pluginDir: string;
  /** Where the target's own root is within it. */
  root: string;
}

/** Gives one trial its own copy, since a hook may write to its plugin. A loose skill or agent is wrapped as a plugin. */
export function install({ plugin, dir, snapshot, packages }: Staged, folder: string): Installed {
  const pluginDir = join(folder, 'plugins', plugin.name.replace(/[^\w.-]/g, '-'));
  const root = plugin.kind === 'skill' ? join(pluginDir, 'skills', plugin.skills[0]?.name ?? plugin.name) : pluginDir;
  mkdirSync(root, { recursive: true });
  for (const path of Object.keys(snapshot)) copyFile(join(dir, path), join(root, path));
  for (const path of packages) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    symlinkSync(realPath(join(plugin.root, path)), join(root, path), 'junction');
  }
  if (plugin.kind !== 'plugin') {
    mkdirSync(dirname(join(pluginDir, MANIFEST)), { recursive: true });
    writeFileSync(join(pluginDir, MANIFEST), JSON.stringify({ name: plugin.name }));
  }
  return { plugin, packages: packages.map((path) => realPath(join(plugin.root, path))), pluginDir, root };
}
