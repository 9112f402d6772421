import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  constants,
  copyFileSync,
  type Dirent,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isDirectory, realPath, statOf } from './paths.ts';

export interface WalkOptions {
  /** Called with each entry's absolute path and name; a skipped folder is not entered. */
  skip?: (path: string, name: string) => boolean;
  /** Yield links themselves, where the default is to follow them. */
  keepLinks?: boolean;
  onEmptyFolder?: (relative: string) => void;
}

export interface Walked {
  path: string;
  /** From the root, with forward slashes. */
  relative: string;
  isLink: boolean;
}

/** Sorted by name; empty if the folder cannot be read. */
export function listFolder(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

/** Every file below a folder, in path order. Pipes, devices, dangling links and link cycles are passed over. */
export function walkFiles(root: string, options: WalkOptions = {}): Walked[] {
  const found: Walked[] = [];
  const visit = (folder: string, prefix: string, chain: string[]): void => {
    const entries = listFolder(folder);
    if (entries.length === 0 && prefix) options.onEmptyFolder?.(prefix.slice(0, -1));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (options.skip?.(path, entry.name)) continue;
      const isLink = entry.isSymbolicLink();
      const kind = isLink && !options.keepLinks ? statOf(path) : entry;
      if (kind?.isDirectory()) {
        const real = isLink ? realPath(path) : join(chain.at(-1) ?? folder, entry.name);
        const loops = isLink && chain.some((above) => `${above}/`.startsWith(`${real}/`));
        if (!loops) visit(path, `${prefix}${entry.name}/`, [...chain, real]);
      } else if (kind?.isFile() || kind?.isSymbolicLink()) {
        found.push({ path, relative: prefix + entry.name, isLink });
      }
    }
  };
  visit(root, '', [realPath(root)]);
  return found;
}

/** Readers see the old content or the new, never a part. */
export function writeAtomic(file: string, content: string | Buffer): void {
  mkdirSync(dirname(file), { recursive: true });
  const existing = statOf(file);
  // A device such as /dev/stdout cannot be replaced, and a link is written through.
  if (existing && !existing.isFile()) {
    writeFileSync(file, content);
    return;
  }
  const destination = existing ? realPath(file) : file;
  const partial = join(dirname(destination), `.${randomUUID()}.partial`);
  try {
    writeFileSync(partial, content, { mode: existing?.mode });
    renameSync(partial, destination);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}

export function writeJson(file: string, value: unknown): void {
  writeAtomic(file, `${JSON.stringify(value, null, 2)}\n`);
}

/** For files whose absence or damage the caller takes in its stride. */
export function tryReadJson(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));
  } catch {
    return undefined;
  }
}

export function isExecutable(file: string): boolean {
  return ((statOf(file)?.mode ?? 0) & 0o111) !== 0;
}

/** The copy is writable even if the original is not. */
export function copyFile(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  chmodSync(to, isExecutable(from) ? 0o755 : 0o644);
}

/** Copies a file or a folder, following links. */
export function copyTree(from: string, to: string, options: Pick<WalkOptions, 'skip'> = {}): void {
  if (!isDirectory(from)) {
    copyFile(from, to);
    return;
  }
  mkdirSync(to, { recursive: true });
  for (const file of walkFiles(from, options)) copyFile(file.path, join(to, file.relative));
}

/** Also removes folders that a tool left read-only, as Go does with its module cache. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true, maxRetries: 2 });
  } catch {
    makeWritable(path);
    rmSync(path, { recursive: true, force: true, maxRetries: 2 });
  }
}

function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of listFolder(folder)) if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}
