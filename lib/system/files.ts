import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  type Dirent,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { isSystemError, type Problem, problem, UserError } from '../model/problem.ts';
import { attempt } from './attempt.ts';
import { fromCwd, isDirectory, isWithin, realPath, statOf } from './paths.ts';
import { redacted } from './redaction.ts';
import { currentRedactor } from './redactor.ts';

export interface WalkOptions {
  /** Called with each entry's absolute path and name; a skipped folder is not entered. */
  skip?: (path: string, name: string, isLink: boolean) => boolean;
  /** Yield links themselves, where the default is to follow them. */
  keepLinks?: boolean;
  onEmptyFolder?: (relative: string) => void;
  /** Lets the walk go on past a folder that cannot be read, where the default is to throw. */
  onUnreadable?: (problem: Problem) => void;
}

export interface Walked {
  path: string;
  /** From the root, with forward slashes. */
  relative: string;
  isLink: boolean;
}

/** The fault of a file or folder that the operating system would not let us read. */
export function unreadable(path: string, error: unknown): Problem {
  if (!isSystemError(error)) throw error;
  // Node lists a name that is not UTF-8 with replacement characters, and then cannot find it.
  if (error.code === 'ENOENT' && path.includes('\uFFFD'))
    return problem('FILE_UNREADABLE', { file: path }, 'Its name is not UTF-8, so it cannot be read.', 'Rename it.');
  const message = `The ${isDirectory(path) ? 'folder' : 'file'} cannot be read (${error.code}).`;
  return problem('FILE_UNREADABLE', { file: path }, message, 'Make it readable with `chmod u+rX`, or move it away.');
}

/** Empty if it can be read. */
export function problemReading(path: string): Problem[] {
  try {
    accessSync(path, constants.R_OK);
    return [];
  } catch (error) {
    return [unreadable(path, error)];
  }
}

export function isReadable(path: string): boolean {
  return problemReading(path).length === 0;
}

/** Sorted by name; empty if there is no such folder. One that cannot be read is an error. */
export function listFolder(folder: string, onUnreadable?: WalkOptions['onUnreadable']): Dirent[] {
  try {
    // Planning asks about thousands of absent folders, and an exception costs many times what the question does.
    if (!folder.includes('\uFFFD') && !statSync(folder, { throwIfNoEntry: false })) return [];
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    const isAbsent = isSystemError(error) && (error.code === 'ENOENT' || error.code === 'ENOTDIR');
    if (isAbsent && !basename(folder).includes('\uFFFD')) return [];
    if (!onUnreadable) throw new UserError(unreadable(folder, error));
    onUnreadable(unreadable(folder, error));
    return [];
  }
}

/** For a look around, where a folder that cannot be read is not ours, or is reported as the suites are loaded. */
export function listIfReadable(folder: string): Dirent[] {
  return listFolder(folder, () => {});
}

/** A path in bytes, which also serves for a name that is not UTF-8. */
export function childPath(folder: Buffer, name: Buffer): Buffer {
  return Buffer.concat([folder, Buffer.from(sep), name]);
}

/** A name that is not UTF-8 has its other bytes written out, as in `caf%E9.txt`. */
export function nameAsText(name: Buffer): string {
  if (isUtf8(name)) return name.toString();
  return name.toString('latin1').replace(/[^ -~]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Every file below a folder, in path order. Pipes, devices, dangling links and link cycles are passed over. */
export function walkFiles(root: string, options: WalkOptions = {}): Walked[] {
  const found: Walked[] = [];
  const visit = (folder: string, prefix: string, chain: string[]): void => {
    const entries = listFolder(folder, options.onUnreadable);
    if (entries.length === 0 && prefix && isReadable(folder)) options.onEmptyFolder?.(prefix.slice(0, -1));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      const isLink = entry.isSymbolicLink();
      if (options.skip?.(path, entry.name, isLink)) continue;
      const kind = isLink && !options.keepLinks ? statOf(path) : entry;
      if (kind?.isDirectory()) {
        const real = isLink ? realPath(path) : join(chain.at(-1) ?? folder, entry.name);
        const loops = isLink && chain.some((above) => isWithin(real, above));
        if (!loops) visit(path, `${prefix}${entry.name}/`, [...chain, real]);
      } else if (kind?.isFile() || kind?.isSymbolicLink()) {
        found.push({ path, relative: prefix + entry.name, isLink });
      }
    }
  };
  visit(root, '', [realPath(root)]);
  return found;
}

/** Readers see the old content or the new, never a part. Secrets are hidden in text; bytes are written as they are. */
export function writeAtomic(path: string, given: string | Buffer): void {
  const content = typeof given === 'string' ? currentRedactor().tokens(given) : given;
  const file = fromCwd(path);
  mkdirSync(dirname(file), { recursive: true });
  const existing = statOf(file);
  // A device such as /dev/stdout cannot be replaced, and a link is written through.
  if (existing && !existing.isFile()) {
    writeFileSync(file, content);
    return;
  }
  replaceFile(existing ? realPath(file) : file, (partial) => writeFileSync(partial, content, { mode: existing?.mode }));
}

/** Has a file written beside its place, and then moves it there. */
export function replaceFile(destination: string, write: (partial: string) => void): void {
  const partial = join(dirname(destination), `.${randomUUID()}.partial`);
  try {
    write(partial);
    renameSync(partial, destination);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}

/** Gives what it wrote, which has its secrets hidden. */
export function writeJson<T>(file: string, value: T): T {
  const written = redacted(value);
  writeAtomic(file, Buffer.from(`${JSON.stringify(written, null, 2)}\n`));
  return written;
}

/** For files whose absence or damage the caller takes in its stride. */
export function tryReadJson(file: string): unknown {
  return statOf(file) && attempt(() => JSON.parse(readFileSync(fromCwd(file), 'utf8').replace(/^\uFEFF/, '')));
}

/** At most the first `bytes` of a file, or of what follows `position`. */
export function readStart(file: string, bytes: number, position = 0): Buffer {
  const buffer = Buffer.allocUnsafe(Math.min(bytes, statOf(file)?.size ?? 0));
  const fd = openSync(fromCwd(file), 'r');
  try {
    return buffer.subarray(0, readSync(fd, buffer, { position }));
  } finally {
    closeSync(fd);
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

/** A hard link, or a copy on a disk that has none. */
export function shareFile(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  try {
    linkSync(from, to);
  } catch {
    copyFile(from, to);
  }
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
    makeWritable(Buffer.from(path));
    rmSync(path, { recursive: true, force: true, maxRetries: 2 });
  }
}

/** Removes a temporary folder if it can. A trial may leave what we cannot remove, such as a container's files. */
export function discardTree(path: string): void {
  try {
    removeTree(path);
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
}

function makeWritable(path: Buffer): void {
  if (!lstatSync(path).isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path, 'buffer')) makeWritable(childPath(path, name));
}

/** Fails where anything is there already. */
export function writeNewFile(path: string, content: string | Buffer, executable = false): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { flag: 'wx', mode: executable ? 0o777 : 0o666 });
}
