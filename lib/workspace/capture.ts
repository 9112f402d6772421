import { type BigIntStats, chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isSystemError } from '../model/problem.ts';
import type { StoredFile } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';
import { NEVER_SEARCHED } from '../suite/discover.ts';
import { childPath, listIfReadable, nameAsText } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { isPrivateFile } from '../system/secrets.ts';
import { privateFolders } from './environment.ts';
import { TMP, TMP_FOLDER } from './private-tmp.ts';
import type { Workspace } from './workspace.ts';

type Captured = Omit<StoredFile, 'change' | 'before'>;

/** The sandbox guards these names by mounting an empty file on each, and a killed session leaves them behind. */
const SANDBOX_MARKER =
  /(^|\/)(\.(bash_profile|bashrc|gitconfig|gitmodules|idea|mcp\.json|profile|ripgreprc|vscode|zprofile|zshrc)|\.claude\/[^/]+)$|(^|\/)\.claude\/\.cc-writes\//;
/** Larger files are listed, and their content is not kept. */
const MAX_STORED_MB = 64;

const OUTSIDE_LISTED = 5000;
const OUTSIDE_KEPT = 50;
/** A host's own configuration and logs, which may hold a login, and installed packages. */
const NOT_THE_TRIALS = /^~\/\.(claude|codex|config\/anthropic|cache$|local\/lib$)|\/tasks\/\w+\.output$/;

interface Outside {
  place: string;
  /** Changes when the file does. */
  stamp: string;
}

interface Walk {
  /** Puts content into the pool, and gives its hash. */
  keep(content: Buffer): string;
  skip(path: string, name: string): boolean;
  /** Whether the files are ours to unlock. Those of a user's project are not. */
  mayUnlock: boolean;
}

/** Puts every file of a workspace into the pool. Links are stored as links, so that none leads out of it. */
export function capture({ root, cwd, cwdName }: Workspace, pool: Pool, hostFolders: string[]): Captured[] {
  const ours = hostFolders.map((name) => join(root, name));
  const keep = (content: Buffer): string => pool.putObject(content);
  const found = entriesAt(Buffer.from(root), '.', { keep, skip: (path) => ours.includes(path), mayUnlock: true });
  if (isWithin(root, cwd)) return found;
  // A project folder of the user's stands in for the working directory.
  const skip = (path: string, name: string): boolean => NEVER_SEARCHED.has(name) || isWithin(path, pool.root);
  return [...found, ...entriesAt(Buffer.from(cwd), cwdName, { keep, skip, mayUnlock: false })];
}

/** The files of the trial's home and temporary folders, each under the name by which a user would know it. */
export function listOutside({ folder }: Workspace): Map<string, Outside> {
  const { home, tmp } = privateFolders(folder);
  const found = new Map<string, Outside>();
  const queue = Object.entries({ $TMPDIR: tmp, [TMP]: join(folder, TMP_FOLDER), '~': home });
  // Level by level, so that a cloned repository cannot crowd out a report beside it.
  for (const [path, place] of queue) {
    const stat = attempt(() => lstatSync(place, { bigint: true }));
    if ('code' in stat) continue;
    if (stat.isFile() && stat.size > 0n) found.set(path, { place, stamp: `${stat.size} ${stat.mtimeNs}` });
    if (!stat.isDirectory() || queue.length > OUTSIDE_LISTED) continue;
    for (const { name } of listIfReadable(place))
      if (!NEVER_SEARCHED.has(name) && !isPrivateFile(name) && !NOT_THE_TRIALS.test(`${path}/${name}`))
        queue.push([`${path}/${name}`, join(place, name)]);
  }
  return found;
}

/** Keeps what the trial wrote there, as far as it named it: the rest is what its programs left behind. */
export async function captureOutside(
  workspace: Workspace,
  before: Map<string, Outside>,
  pool: Pool,
  readNames: () => Promise<(path: string) => boolean>,
): Promise<StoredFile[] | undefined> {
  const written = [...listOutside(workspace)].filter(([path, { stamp }]) => before.get(path)?.stamp !== stamp);
  if (written.length === 0) return undefined;
  const isNamed = await readNames();
  const walk = { keep: (content: Buffer) => pool.putObject(content), skip: () => true, mayUnlock: true };
  const unkept = { code: 'EMANY' };
  const files = written
    .filter(([path]) => isNamed(path))
    .flatMap(([path, { place }], index) =>
      index < OUTSIDE_KEPT ? entriesAt(Buffer.from(place), path, walk) : fileEntry(path, null, unkept, walk),
    )
    .map((file): StoredFile => ({ ...file, change: before.has(file.path) ? 'changed' : 'created' }));
  return files.length > 0 ? files : undefined;
}

/** The place on disk is in bytes, since a name need not be UTF-8. Pipes, sockets and devices have no content to list. */
function entriesAt(place: Buffer, path: string, walk: Walk): Captured[] {
  const stat = attempt(() => lstatSync(place, { bigint: true }));
  if ('code' in stat) return stat.code === 'ENOENT' ? [] : [fileEntry(path, null, stat, walk)];
  if (stat.isSymbolicLink()) return [{ path, hash: readlinkSync(place), size: 0, type: 'link' }];
  if (stat.isDirectory()) return unlocked(place, stat, walk, () => folderEntries(place, path, walk));
  if (!stat.isFile() || (stat.size === 0n && SANDBOX_MARKER.test(path))) return [];
  if (stat.size > MAX_STORED_MB * 1024 * 1024) return [fileEntry(path, stat, { code: 'EFBIG' }, walk)];
  const content = unlocked(place, stat, walk, () => attempt(() => readFileSync(place)));
  return [fileEntry(path, stat, content, walk)];
}

function folderEntries(place: Buffer, path: string, walk: Walk): Captured[] {
  const folder: Captured = { path, hash: '', size: 0, type: 'folder' };
  const names = attempt(() => readdirSync(place, 'buffer'));
  if ('code' in names) return [{ ...folder, unread: reasonOf(names) }];
  if (names.length === 0) return path === '.' ? [] : [folder];
  return names
    .map((bytes) => ({ name: nameAsText(bytes), child: childPath(place, bytes) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(({ name, child }) =>
      walk.skip(child.toString(), name) ? [] : entriesAt(child, posix.join(path, name), walk),
    );
}

/** In place of content that is not kept stands a note, which changes when the file does. */
function fileEntry(path: string, stat: BigIntStats | null, content: Buffer | Refusal, { keep }: Walk): Captured {
  const size = Number(stat?.size ?? 0);
  const type = Number(stat?.mode ?? 0) & 0o111 ? 'executable' : 'file';
  if (!('code' in content)) return { path, hash: keep(content), size, type };
  const note = `\0${size} bytes, not kept; modified at ${stat?.mtimeNs}`;
  return { path, hash: keep(Buffer.from(note)), size, type, unread: reasonOf(content) };
}

interface Refusal {
  code: string;
}

function reasonOf({ code }: Refusal): string {
  if (code === 'EMANY') return `only ${OUTSIDE_KEPT} files outside the workspace are`;
  return code === 'EFBIG' ? `it is larger than ${MAX_STORED_MB} MB` : `it could not be read (${code})`;
}

function attempt<T>(read: () => T): T | Refusal {
  try {
    return read();
  } catch (error) {
    if (!isSystemError(error)) throw error;
    return { code: error.code ?? 'EIO' };
  }
}

/** A trial may take away its own permission to read. Its owner can lend that back for as long as the reading takes. */
function unlocked<T>(place: Buffer, stat: BigIntStats, { mayUnlock }: Walk, read: () => T): T {
  const mode = Number(stat.mode) & 0o7777;
  const readable = mode | (stat.isDirectory() ? 0o500 : 0o400);
  if (readable === mode || !mayUnlock) return read();
  attempt(() => chmodSync(place, readable));
  try {
    return read();
  } finally {
    attempt(() => chmodSync(place, mode));
  }
}

export function withChanges(before: Captured[], after: Captured[]): StoredFile[] {
  const earlier = new Map(before.map((file) => [file.path, file]));
  const remaining = new Set(after.map(({ path }) => path));
  const closed = after.filter(({ unread }) => unread);
  return [
    ...after.map((file): StoredFile => {
      const old = earlier.get(file.path);
      if (!old) return { ...file, change: 'created' };
      if (old.hash === file.hash && old.type === file.type) return { ...file, change: 'same' };
      const hadContent = (old.type === 'file' || old.type === 'executable') && !old.unread;
      return { ...file, change: 'changed', ...(hadContent ? { before: old.hash } : {}) };
    }),
    ...before
      .filter(({ path, type }) => !remaining.has(path) && type !== 'folder')
      .map((file): StoredFile => {
        // What lies in a folder that can no longer be read is not known to be gone.
        const unread = closed.find(({ path }) => isWithin(path, file.path))?.unread;
        return unread ? { ...file, change: 'same', unread } : { ...file, change: 'deleted' };
      }),
  ];
}
