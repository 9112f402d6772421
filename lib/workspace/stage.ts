import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import type { Snapshot } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';
import { suitePathsIn } from '../suite/discover.ts';
import { copyFile, isExecutable, shareFile } from '../system/files.ts';
import { hashOf, hashOfFile } from '../system/hash.ts';
import { isWithin, realPath, relativePath } from '../system/paths.ts';
import { currentRedactor } from '../system/redactor.ts';
import { isPrivateFile } from '../system/secrets.ts';
import { MANIFEST } from '../target/plugin.ts';
import { hasOwnCode } from '../target/project-code.ts';
import { isOwnOutput } from './own-output.ts';
import { definitionParts, MANIFEST_PATH, manifestParts } from './snapshot-parts.ts';
import { ignoredIn, listTarget } from './target-files.ts';

/** A copy of a target without its suites, made once as the run begins, so that a later edit cannot change what is tested. */
export interface Staged {
  plugin: Plugin;
  dir: string;
  /** The files in `dir`. */
  copied: string[];
  /** A secret in a file's name is redacted here, as it is in the pool. */
  snapshot: Snapshot;
  /** The snapshot's object in the pool. */
  id: string;
  /** Installed packages, by their path in the target. They are not in `dir`. */
  packages: string[];
  /** Its suites, and whatever else was left out of the copy. */
  leftOut: string[];
  /** By hash, the copies of files that stay out of the pool: git ignores them, they are large, or they hold a secret. */
  unstored: Map<string, string>;
}

/** A larger file of a target is hashed in pieces, and is not stored. */
export const LARGE_FILE_BYTES = 1024 * 1024;

function isLarge(file: string): boolean {
  return statSync(file).size > LARGE_FILE_BYTES;
}

function snapshotOf(plugin: Plugin, paths: string[], fileOf: (path: string) => string): Snapshot {
  const definitions = new Set([...plugin.skills, ...plugin.agents].map(({ file }) => relativePath(plugin.root, file)));
  const entries = paths.map((path): [string, Snapshot[string]] => {
    const file = fileOf(path);
    const parts = definitions.has(path) ? definitionParts(file) : MANIFEST_PATH.test(path) && manifestParts(file);
    return [currentRedactor().text(path), { hash: hashOfFile(file), executable: isExecutable(file), ...parts }];
  });
  return Object.fromEntries(entries);
}

export interface StageContext {
  newFolder(): string;
  pool: Pool;
  /** More to leave out: the store, and the suites that this run found. */
  hidden: string[];
  /** The user's own rules for git to ignore. */
  ignoreFile?: string;
  /** Whether an earlier copy kept this content out of the pool. A copy of that copy is in no repository. */
  wasUnstored?(hash: string): boolean;
}

function leftOutOf(plugin: Plugin, hidden: string[]): string[] {
  return [...suitePathsIn(plugin), ...hidden.filter((path) => path !== plugin.root && isWithin(plugin.root, path))];
}

export function stage(plugin: Plugin, context: StageContext): Staged {
  const { pool } = context;
  const redactor = currentRedactor();
  const leftOut = leftOutOf(plugin, context.hidden);
  const { paths, packages } = listTarget(plugin, leftOut);
  const isLinked = (path: string): boolean => packages.some((folder) => path.startsWith(`${folder}/`));
  const copied = paths.filter((path) => !isLinked(path));
  const dir = context.newFolder();
  for (const path of copied) copyFile(join(plugin.root, path), join(dir, path));
  const snapshot = snapshotOf(plugin, paths, (path) => join(isLinked(path) ? plugin.root : dir, path));

  const isIgnored = ignoredIn(plugin, context.ignoreFile);
  const unstored = new Map<string, string>();
  for (const path of copied.filter((each) => !isPrivateFile(basename(each)))) {
    const [copy, hash = ''] = [join(dir, path), snapshot[redactor.text(path)]?.hash];
    const staysOut = isLarge(copy) || isIgnored(join(plugin.root, path)) || context.wasUnstored?.(hash);
    const content = staysOut ? null : readFileSync(copy);
    if (content && redactor.bytes(content) === content) pool.putObject(content);
    else unstored.set(hash, copy);
  }
  return { plugin, dir, copied, snapshot, id: pool.putSnapshot(snapshot), packages, leftOut, unstored };
}

export type Listed = Pick<Staged, 'id' | 'snapshot' | 'packages'>;

/** The target's files as they are now, and the id that staging would give them. Nothing is written. */
export function unstaged(plugin: Plugin, hidden: string[]): Listed {
  const { paths, packages } = listTarget(plugin, leftOutOf(plugin, hidden));
  const snapshot = snapshotOf(plugin, paths, (path) => join(plugin.root, path));
  return { snapshot, packages, id: hashOf(JSON.stringify(snapshot)) };
}

/** The files that have changed since a target was staged. A log of ours was still empty then, and is known only now. */
export function changedSince({ plugin, leftOut, snapshot }: Staged): string[] {
  const changed = changedPaths(snapshot, unstaged(plugin, leftOut).snapshot);
  return changed.filter((path) => !isOwnOutput(join(plugin.root, path), plugin));
}

export function changedPaths(before: Snapshot, after: Snapshot): string[] {
  const differs = (path: string): boolean =>
    before[path]?.hash !== after[path]?.hash || before[path]?.executable !== after[path]?.executable;
  const added = Object.keys(after).filter((path) => !Object.hasOwn(before, path));
  return [...Object.keys(before).filter(differs), ...added].sort();
}

export interface Installed {
  plugin: Plugin;
  /** Where its packages are read from. Until `Packages` has provided them, these are links to the author's. */
  packages: string[];
  /** The folder that the host is given to load. */
  pluginDir: string;
  /** Where the target's own root is within it. */
  root: string;
}

/**
 * Gives one trial its own copy, since a hook may write to its plugin. A loose skill or agent is wrapped as a plugin.
 * Where nothing can write to the copy, trials share its large files.
 */
export function install({ plugin, dir, copied, packages }: Staged, folder: string, isConfined: boolean): Installed {
  const pluginDir = join(folder, 'plugins', plugin.name.replace(/[^\w.-]/g, '-'));
  const root = plugin.kind === 'skill' ? join(pluginDir, 'skills', plugin.skills[0]?.name ?? plugin.name) : pluginDir;
  mkdirSync(root, { recursive: true });
  const mayShare = isConfined && !hasOwnCode(plugin);
  for (const path of copied) {
    const place = mayShare && isLarge(join(dir, path)) ? shareFile : copyFile;
    place(join(dir, path), join(root, path));
  }
  for (const path of packages) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    symlinkSync(realPath(join(plugin.root, path)), join(root, path), 'junction');
  }
  if (plugin.kind !== 'plugin') {
    mkdirSync(dirname(join(pluginDir, MANIFEST)), { recursive: true });
    writeFileSync(join(pluginDir, MANIFEST), JSON.stringify({ name: plugin.name }));
  }
  return { plugin, packages: packages.map((path) => join(root, path)), pluginDir, root };
}
