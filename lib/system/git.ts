import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { currentCaller } from './caller.ts';
import { ancestors } from './paths.ts';
import { type Env, type ProcessResult, runProcess } from './process.ts';

/** Git for Windows knows this name too, and refuses the one that Node gives there. */
const NOWHERE = '/dev/null';

/** Runs git without the user's configuration or hooks. */
export function git(cwd: string, args: string[], env: Env = {}, input?: string): Promise<ProcessResult> {
  return runProcess('git', ['-c', 'safe.directory=*', ...args], {
    cwd,
    env: { PATH: currentCaller().env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: NOWHERE, ...env },
    timeoutMs: 120_000,
    input,
  });
}

export function repositoryRoot(folder: string): string | undefined {
  return ancestors(folder).find((each) => existsSync(join(each, '.git')));
}

export async function gitRevision(folder: string): Promise<string | null> {
  if (!repositoryRoot(folder)) return null;
  const { code, stdout } = await git(folder, ['rev-parse', '--verify', 'HEAD']);
  return code === 0 ? stdout.trim() : null;
}

/** The commit that a branch, tag or other revision names; null if there is none. */
export async function resolveCommit(repository: string, ref: string): Promise<string | null> {
  if (ref.startsWith('-')) return null;
  const { code, stdout } = await git(repository, ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]);
  return code === 0 ? stdout.trim() : null;
}

/** Writes a commit's files below `folder`, through an index of its own, so that nothing in the repository changes. */
export async function exportCommit(repository: string, commit: string, folder: string): Promise<ProcessResult> {
  const settings = ['splitIndex=false', 'sparseCheckout=false', 'fsmonitor=false', `hooksPath=${NOWHERE}`];
  const flags = settings.flatMap((setting) => ['-c', `core.${setting}`]);
  const env = { GIT_INDEX_FILE: `${folder}.index` };
  const read = await git(repository, [...flags, 'read-tree', commit], env);
  return read.code === 0 ? git(repository, [...flags, 'checkout-index', '--all', `--prefix=${folder}/`], env) : read;
}

/** What git ignores below a folder, relative to it. A folder that is ignored whole is one entry. */
export async function ignoredPaths(folder: string): Promise<string[]> {
  const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const { stdout } = await git(folder, ['-c', 'core.fsmonitor=false', ...list]);
  return stdout.split('\0').flatMap((path) => path.replace(/\/$/, '') || []);
}
