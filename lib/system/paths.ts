import { fstatSync, lstatSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { attempt } from './attempt.ts';
import { currentCaller } from './caller.ts';

/** The path by which Node finds what the caller means by one. A `..` is left for the file system, which follows links. */
export function fromCwd(path: string): string {
  return path === '' || isAbsolute(path) ? path : `${currentCaller().cwd}${sep}${path}`;
}

export function absolute(path: string): string {
  return resolve(fromCwd(path || '.'));
}

export function statOf(path: string): Stats | undefined {
  return attempt(() => statSync(fromCwd(path), { throwIfNoEntry: false }));
}

/** Of a link itself, and not of what it leads to. */
export function lstatOf(path: string): Stats | undefined {
  return attempt(() => lstatSync(fromCwd(path), { throwIfNoEntry: false }));
}

/** The file to which standard output (1) or error (2) is redirected, if any. Windows may refuse to say. */
export function fileBehind(fd: number): Stats | undefined {
  const stat = attempt(() => fstatSync(fd));
  return stat?.isFile() ? stat : undefined;
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

export function isDirectory(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

/** Whether `path` is `folder` or lies below it. Links are not resolved. */
export function isWithin(folder: string, path: string): boolean {
  const from = relative(fromCwd(folder), fromCwd(path));
  return from !== '..' && !from.startsWith(`..${sep}`) && !isAbsolute(from);
}

/** Resolves links in as much of the path as exists. */
export function realPath(path: string): string {
  const full = absolute(path);
  try {
    return realpathSync.native(full);
  } catch {
    const parent = dirname(full);
    return parent === full ? full : join(realPath(parent), basename(full));
  }
}

/** The folder itself, then each one above it. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** Drops each path that lies below another. */
export function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  return [...all].filter(
    (path) =>
      !ancestors(path)
        .slice(1)
        .some((above) => all.has(above)),
  );
}

/** With forward slashes on every platform; `.` for the folder itself. */
export function relativePath(from: string, path: string): string {
  return relative(fromCwd(from), fromCwd(path)).split(sep).join('/') || '.';
}

/** Relative to the current folder where that is the shorter way to say it. */
export function displayPath(path: string, cwd: string = currentCaller().cwd): string {
  if (!isAbsolute(path)) return path;
  const near = relativePath(cwd, path);
  return near.length <= path.length ? near : path;
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The same problems or findings, with each file as `displayPath` gives it. */
export function relocated<T extends { file: string | null }>(found: T[], cwd: string): T[] {
  return found.map((each) => ({ ...each, file: each.file && displayPath(each.file, cwd) }));
}
