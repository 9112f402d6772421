import { UserError } from '../../model/problem.ts';
import type { Env } from '../../system/process.ts';
import { runProcess } from '../../system/process.ts';
import { plainEnvironment } from '../../workspace/environment.ts';
import { findClaude } from './locate.ts';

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
