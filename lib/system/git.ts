import { existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { ancestors } from './paths.ts';
import { type Env, type Finished, runProcess } from './process.ts';

/** Runs git without the user's configuration or hooks. */
export function git(cwd: string, args: string[], env: Env = {}): Promise<Finished> {
  return runProcess('git', ['-c', 'safe.directory=*', ...args], {
    cwd,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: devNull, ...env },
    timeoutMs: 120_000,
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
