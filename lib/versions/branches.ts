// Which commit a ref stands for, as the old version of what is checked out.

import { refuse } from '../model/problem.ts';
import { git, resolveCommit } from '../system/git.ts';

const USUAL_DEFAULTS = ['main', 'master'];

async function ask(repository: string, ...args: string[]): Promise<string> {
  const { code, stdout } = await git(repository, args);
  return code === 0 ? stdout.trim() : '';
}

/** A local or remote branch's name without its remote; undefined for a tag, a commit or a detached HEAD. */
export async function branchOf(repository: string, ref: string): Promise<string | undefined> {
  const full = await ask(repository, 'rev-parse', '--verify', '--quiet', '--symbolic-full-name', ref);
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(full)?.[1];
}

/** The commit where the checked-out work left a branch. What landed there later is no edit of ours. */
export async function forkPoint(repository: string, branch: string): Promise<string> {
  // The files of an unfinished merge hold the other side's commits too.
  const merging = (await resolveCommit(repository, 'MERGE_HEAD')) ? ['MERGE_HEAD'] : [];
  const commit = await ask(repository, 'merge-base', branch, 'HEAD', ...merging);
  if (commit) return commit;
  const tip = `give --against ${branch}~0 to compare with its latest commit`;
  if ((await ask(repository, 'rev-parse', '--is-shallow-repository')) === 'true') {
    const message = `This clone is shallow, and lacks the commit where your work left ${branch}.`;
    return refuse('AGAINST_SHALLOW', null, message, `Run \`git fetch --unshallow\`, or ${tip}.`);
  }
  return refuse('AGAINST_INVALID', null, `${branch} shares no history with HEAD.`, `Name another branch, or ${tip}.`);
}

/** What `--changed` compares with when it is not told: the default branch, or HEAD on that branch. */
export async function usualBase(repository: string | undefined): Promise<string> {
  if (!repository || !(await resolveCommit(repository, 'HEAD'))) {
    const message = '--changed needs an old version, and the target is in no git repository that has a commit.';
    return refuse('AGAINST_INVALID', null, message, 'Commit it, or give --against the folder of its old version.');
  }
  const listed = await ask(repository, 'for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/remotes');
  const refs = listed.split('\n');
  const refsOf = (name: string): string[] =>
    [name, `origin/${name}`].filter((each, remote) => refs.includes(`refs/${remote ? 'remotes' : 'heads'}/${each}`));
  const current = await branchOf(repository, 'HEAD');
  const name =
    (await branchOf(repository, 'origin/HEAD')) ??
    USUAL_DEFAULTS.find((each) => refsOf(each).length > 0) ??
    (refs.length === 1 ? current : undefined);
  if (!name) {
    const fix = 'Name it with --against. A shallow clone, as in CI, must fetch it first.';
    return refuse('AGAINST_INVALID', null, '--changed compares with the default branch, and none was found.', fix);
  }
  if (name === current) return 'HEAD';
  // Either copy of the branch may lag behind the commit from which the work began.
  const [first = name, second] = refsOf(name);
  const ahead = async (ref: string): Promise<number> =>
    Number(await ask(repository, 'rev-list', '--count', `${ref}..HEAD`));
  return second && (await ahead(second)) < (await ahead(first)) ? second : first;
}
