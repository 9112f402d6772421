import { readFileSync, readlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { StoredFile } from '../model/trial.ts';
import { NEVER_SEARCHED } from '../suite/discover.ts';
import { isExecutable, walkFiles } from '../system/files.ts';
import { isWithin, statOf } from '../system/paths.ts';
import type { RunContext } from './context.ts';
import type { Workspace } from './workspace.ts';

type Captured = Omit<StoredFile, 'change' | 'before'>;

/** The sandbox guards these names by mounting an empty file on each, and a killed session leaves them behind. */
const SANDBOX_MARKER =
  /(^|\/)(\.(bash_profile|bashrc|gitconfig|gitmodules|idea|mcp\.json|profile|ripgreprc|vscode|zprofile|zshrc)|\.claude\/[^/]+)$|(^|\/)\.claude\/\.cc-writes\//;
/** Larger files are listed, and their content is not kept. */
const MAX_STORED_BYTES = 64 * 1024 * 1024;

/** Puts every file of a workspace into the pool. Links are stored as links, so that none leads out of it. */
export function capture(
  { root, cwd, cwdName }: Workspace,
  { pool, redactor, options, pluginCache }: RunContext,
): Captured[] {
  const ours = [...(options.isolateConfig ? ['config'] : []), ...(pluginCache ? ['plugins'] : [])].map((name) =>
    join(root, name),
  );
  const found: Captured[] = [];
  const take = (folder: string, prefix: string, skip: (path: string, name: string) => boolean): void => {
    const onEmptyFolder = (relative: string): void =>
      void found.push({ path: posix.join(prefix, relative), hash: '', size: 0, type: 'folder' });
    for (const file of walkFiles(folder, { keepLinks: true, skip, onEmptyFolder })) {
      const path = posix.join(prefix, file.relative);
      if (file.isLink) {
        found.push({ path, hash: readlinkSync(file.path), size: 0, type: 'link' });
        continue;
      }
      const size = statOf(file.path)?.size ?? 0;
      if (size === 0 && SANDBOX_MARKER.test(path)) continue;
      const content =
        size > MAX_STORED_BYTES
          ? Buffer.from(`\0${size} bytes, too large to keep`)
          : redactor.bytes(readFileSync(file.path));
      found.push({ path, hash: pool.putObject(content), size, type: isExecutable(file.path) ? 'executable' : 'file' });
    }
  };
  take(root, '.', (path) => ours.includes(path));
  // A project folder of the user's stands in for the working directory.
  if (!isWithin(root, cwd)) take(cwd, cwdName, (path, name) => NEVER_SEARCHED.has(name) || isWithin(path, pool.root));
  return found;
}

export function withChanges(before: Captured[], after: Captured[]): StoredFile[] {
  const earlier = new Map(before.map((file) => [file.path, file]));
  const remaining = new Set(after.map(({ path }) => path));
  return [
    ...after.map((file): StoredFile => {
      const old = earlier.get(file.path);
      if (!old) return { ...file, change: 'created' };
      if (old.hash === file.hash && old.type === file.type) return { ...file, change: 'same' };
      return {
        ...file,
        change: 'changed',
        ...(old.type === 'file' || old.type === 'executable' ? { before: old.hash } : {}),
      };
    }),
    ...before
      .filter(({ path, type }) => !remaining.has(path) && type !== 'folder')
      .map((file): StoredFile => ({ ...file, change: 'deleted' })),
  ];
}
