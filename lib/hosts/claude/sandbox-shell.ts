import { copyFileSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../system/files.ts';
import { git } from '../../system/git.ts';
import { installRoot } from '../../system/install.ts';
import { isDirectory, isFile, isWithin, realPath, shellQuote, statOf } from '../../system/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Claude Code's notice of its sandbox says that these fail. With our `git` they work. */
export const GIT_CORRECTION =
  'Whatever the sandbox notice says of git: in this session `git add -A`, `git stash`, `git config` and `git worktree add` ' +
  "work as usual, and git does not see the sandbox's placeholders. Use them where you otherwise would.";

export interface SandboxShell {
  /** Lines of shell to run before each command. */
  script: string;
  /** The folder in which they keep their files. The sandbox must let them write there. */
  state: string;
  /** How many commands the sandbox has started. */
  starts(): number;
}

/** Prepares what runs inside the sandbox before each of a trial's commands. */
export function prepareSandboxShell(folder: string, cwd: string): SandboxShell {
  const [bin, state] = [join(folder, 'shell-bin'), join(folder, 'shell-state')];
  for (const each of [bin, state]) mkdirSync(each, { recursive: true });
  const variables = Object.entries({ bin, state, workspace: cwd }).map(([name, path]) => `${name}=${shellQuote(path)}`);
  const git = readFileSync(join(installRoot, 'lib', 'hosts', 'claude', 'sandbox-git.sh'), 'utf8');
  writeFileSync(join(bin, 'git'), `#!/bin/sh\n${variables.join('\n')}\n${git}`, { mode: 0o755 });
  const starts = join(state, 'starts');
  return {
    script: `printf . >>${shellQuote(starts)}\nexport PATH=${shellQuote(bin)}:"$PATH"\n`,
    state,
    starts: () => statOf(starts)?.size ?? 0,
  };
}

/** Settings that name no program to run. */
const INERT =
  /^(user\.(name|email)|remote\..+\.(url|pushurl|fetch)|branch\..+\.(remote|merge|rebase|description)|init\.defaultbranch|pull\.(rebase|ff)|push\.(default|autosetupremote)|commit\.template|core\.(autocrlf|eol|ignorecase))$/;

/** The trial chose these paths, and a link could lead anywhere. */
function isPlainFile(path: string): boolean {
  return realPath(path) === path && isFile(path);
}

/**
 * Carries what a trial's git did to the private copy of a repository's configuration (see sandbox-git.sh) into the
 * repository, where graders look. They run outside the sandbox, so a setting that could run a program stays behind.
 */
export async function keepGitSettings(state: string, { root, cwd }: Workspace): Promise<void> {
  // A project folder of the user's keeps its own configuration.
  for (const folder of new Set([root, cwd].filter((each) => isWithin(root, each)))) {
    const [repository, copy] = [join(folder, '.git'), join(state, 'repositories', folder, '.git')];
    if (![repository, copy].every((each) => isPlainFile(join(each, 'config')))) continue;
    await copySettings(join(copy, 'config'), join(repository, 'config'));
    listWorktrees(join(copy, 'worktrees'), join(repository, 'worktrees'));
  }
}

async function copySettings(from: string, to: string): Promise<void> {
  if (readFileSync(from).equals(readFileSync(to))) return;
  // From a folder in no repository, so that git reads only the file that it is given.
  const config = (file: string, ...args: string[]) => git('/', ['config', '--file', file, ...args]);
  const inert = async (file: string): Promise<string[][]> =>
    (await config(file, '--list', '--null')).stdout
      .split('\0')
      .map((entry) => entry.split(/\n(.*)/s, 2))
      .filter(([key = '']) => INERT.test(key));
  for (const key of new Set((await inert(to)).map(([name = '']) => name))) await config(to, '--unset-all', key);
  for (const [key = '', value = 'true'] of await inert(from)) await config(to, '--add', '--', key, value);
}

/** Writes as much of each worktree's entry as `git worktree list` needs. */
function listWorktrees(from: string, to: string): void {
  if (!isDirectory(from) || lstatSync(to, { throwIfNoEntry: false })?.isDirectory() === false) return;
  const present = listFolder(to).map(({ name }) => name);
  for (const { name } of listFolder(from).filter((entry) => !present.includes(entry.name))) {
    const files = ['HEAD', 'gitdir'];
    if (!files.every((file) => isPlainFile(join(from, name, file)))) continue;
    mkdirSync(join(to, name), { recursive: true });
    for (const file of files) copyFileSync(join(from, name, file), join(to, name, file));
    writeFileSync(join(to, name, 'commondir'), '../..\n');
  }
}
