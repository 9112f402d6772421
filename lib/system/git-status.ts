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

/** The first rule by which git ignores one of these paths of a repository, the user's own global rules included. */
export async function ignoringRule(
  paths: string[],
  { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL }: Env,
): Promise<{ file: string; line: number; pattern: string } | null> {
  const repository = paths[0] && repositoryRoot(dirname(paths[0]));
  if (!repository) return null;
  const args = [...NO_MONITOR, '-c', 'core.quotePath=false', 'check-ignore', '--verbose', '--stdin'];
  const { stdout } = await git(repository, args, { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL }, `${paths.join('\n')}\n`);
  const [, file, line, pattern] = /^(.+?):(\d+):([^!].*?)\t/m.exec(stdout) ?? [];
  return file && pattern ? { file: resolve(repository, file), line: Number(line), pattern } : null;
}
