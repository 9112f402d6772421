// What a set-up script has left, in a form that is equal for two runs of it that did the same.
import { readFileSync, readlinkSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { StagedWorkspace } from '../model/dependencies.ts';
import { groupBy } from '../stats/summary.ts';
import { isExecutable, isReadable, walkFiles } from '../system/files.ts';
import { git } from '../system/git.ts';
import { hashOf, hashOfFile, hashValue } from '../system/hash.ts';
import { isDirectory, isFile, isWithin } from '../system/paths.ts';
import { privateFolders } from './environment.ts';
import { LARGE_FILE_BYTES } from './stage.ts';
import type { Workspace } from './workspace.ts';

/** These hold the time of each commit or checkout, so git is asked what they amount to. */
const GIT_STORAGE = /^(objects|refs|logs|index|packed-refs)$/;
const GIT_QUESTIONS = [
  ['log', '--all', '--topo-order', '--no-show-signature', '--format=%T %an %ae %D %B'],
  ['log', '--walk-reflogs', '--no-show-signature', '--format=%T', 'refs/stash'],
  ['ls-files', '--stage'],
];

export async function describeStaged({ root, cwd, folder }: Workspace): Promise<StagedWorkspace> {
  const { home } = privateFolders(folder);
  const gitFolders = new Set<string>();
  const placeless = (text: string): string => text.replaceAll(root, '\0root').replaceAll(folder, '\0folder');
  const skip = (path: string, name: string): boolean => {
    const parent = dirname(path);
    const isGits = GIT_STORAGE.test(name) && isFile(join(parent, 'HEAD'));
    if (isGits) gitFolders.add(parent);
    return isGits || name === '__pycache__';
  };
  const contentOf = (path: string): string => {
    if (!isFile(path) || !isReadable(path)) return '';
    if (statSync(path).size > LARGE_FILE_BYTES) return hashOfFile(path);
    const text = placeless(readFileSync(path, 'latin1'));
    return hashOf(gitFolders.has(dirname(path)) ? text.replace(/\b[0-9a-f]{40}\b/g, '') : text);
  };
  const entries: [path: string, content: unknown][] = [];
  for (const top of [root, home]) {
    const options = { skip, onUnreadable() {}, onEmptyFolder: (path: string) => entries.push([join(top, path), '']) };
    // Once for where the links lead, and once for what is there.
    for (const { path, isLink } of walkFiles(top, { ...options, keepLinks: true }))
      if (isLink) entries.push([path, placeless(readlinkSync(path))]);
    for (const { path } of walkFiles(top, options)) entries.push([path, [contentOf(path), isExecutable(path)]]);
  }
  for (const gitFolder of [...gitFolders].filter(isDirectory)) {
    const answers = await Promise.all(GIT_QUESTIONS.map((args) => git(gitFolder, ['--git-dir=.', ...args])));
    entries.push([gitFolder, answers.map(({ stdout }) => stdout.split('\n').sort())]);
  }
  const nameOf = (path: string): string =>
    isWithin(home, path) ? 'home folder' : (relative(isWithin(cwd, path) ? cwd : root, path).split('/')[0] ?? '');
  return groupBy(entries, ([path]) => nameOf(path)).map((same) => ({
    path: nameOf(same[0][0]),
    hash: hashValue(same.map(([path, content]) => [placeless(path), content])),
  }));
}

/** The first place in which two differ. What git has committed follows from the files, so those are named first. */
export function stagedDifference(one: StagedWorkspace, other: StagedWorkspace): string | undefined {
  const hashIn = (list: StagedWorkspace, name: string) => list.find(({ path }) => path === name)?.hash;
  const differing = [...one, ...other]
    .map(({ path }) => path)
    .filter((name) => hashIn(one, name) !== hashIn(other, name));
  return differing.find((name) => name !== '.git') ?? differing[0];
}
