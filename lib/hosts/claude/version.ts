import { refuse, UserError } from '../../model/problem.ts';
import { type Env, runProcess } from '../../system/process.ts';
import { plainEnvironment } from '../../workspace/environment.ts';
import { findClaude } from './locate.ts';

/** The release that Skill Lab's tests run against, and the oldest that `npm run machine-check` does. */
export const TESTED_CLAUDE = '2.1.358';
export const OLDEST_CLAUDE = '2.1.269';

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}

export function refuseOldClaude(version: string | null, file: string): void {
  if (version === null || !isOlder(version, OLDEST_CLAUDE)) return;
  const message = `This is Claude Code ${version}, and Skill Lab needs ${OLDEST_CLAUDE} or later.`;
  refuse('CLAUDE_OLD', { file }, message, 'Run `claude update`.');
}

/** Claude Code's version, without starting a session. Null if it is missing, which the trials will say. */
export async function claudeVersion(given: string | undefined, callerEnv: Env, folder: string): Promise<string | null> {
  try {
    const options = { cwd: folder, env: plainEnvironment(callerEnv, folder), timeoutMs: 60_000 };
    const { stdout } = await runProcess(findClaude(given, callerEnv), ['--version'], options);
    return /^\d\S*/.exec(stdout)?.[0] ?? null;
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}
