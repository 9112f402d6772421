import { dirname, join, resolve } from 'node:path';
import { git, repositoryRoot } from './git.ts';
import type { Env } from './process.ts';

/** A repository's own configuration can name programs for git to start. */
const NO_MONITOR = ['-c', 'core.fsmonitor=false'];

/** The committed files below a folder that have since been changed or deleted. No filter of the repository is run. */
export async function editedFiles(folder: string): Promise<string[]> {
  const repository = repositoryRoot(folder);
  if (!repository) return [];
  const filters = await git(folder, ['config', '-z', '--name-only', '--get-regexp', '^filter\\.']);
  const unset = filters.stdout.split('\0').flatMap((key) => (key ? ['-c', `${key}=`] : []));
  const status = ['status', '--porcelain', '-z', '--untracked-files=no', '--no-renames', '--ignore-submodules', '.'];
  const { stdout } = await git(folder, ['--no-optional-locks', ...NO_MONITOR, ...unset, ...status]);
  const entries = stdout.split('\0').filter((entry) => entry && !entry.slice(0, 2).includes('A'));
  return entries.map((entry) => join(repository, entry.slice(3)));
}

/** The rule by which git ignores a path, the user's own global rules included; null if none does. */
export async function ignoringRule(
  path: string,
  { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL }: Env,
): Promise<{ file: string; line: number; pattern: string } | null> {
  const repository = repositoryRoot(dirname(path));
  if (!repository) return null;
  const args = [...NO_MONITOR, '-c', 'core.quotePath=false', 'check-ignore', '--verbose', path];
  const { stdout } = await git(repository, args, { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL });
  const [, file, line, pattern] = /^(.+?):(\d+):([^!].*?)\t/.exec(stdout) ?? [];
  return file && pattern ? { file: resolve(repository, file), line: Number(line), pattern } : null;
}
