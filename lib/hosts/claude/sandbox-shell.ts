import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installRoot } from '../../system/install.ts';
import { shellQuote, statOf } from '../../system/paths.ts';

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
