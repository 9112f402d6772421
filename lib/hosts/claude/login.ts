import { refuse } from '../../model/problem.ts';
import { runProcess } from '../../system/process.ts';
import { type Claude, claudeEnvironment } from './environment.ts';

/** Checks a stored login for free, and returns the most isolated way to use it. Keys and helpers are taken as given. */
export async function confirmLogin(claude: Claude, folder: string): Promise<Claude> {
  const { needs } = claude.credentials;
  if (needs === 'none' || needs === 'home') return claude;
  for (const attempt of new Set([needs, 'config'] as const)) {
    const credentials = { ...claude.credentials, needs: attempt };
    const env = claudeEnvironment({ ...claude, credentials }, folder);
    const { code, cause, stderr } = await runProcess(claude.command, ['auth', 'status'], {
      cwd: folder,
      env,
      timeoutMs: 60_000,
    });
    if (code === 0) return { ...claude, credentials };
    if (cause === 'unstarted')
      refuse('CLAUDE_BROKEN', { file: claude.command }, `Claude Code does not start: ${stderr}.`, 'Reinstall it.');
  }
  if (claude.callerEnv.CLAUDECODE) {
    const message =
      'Claude Code is not logged in here. A session that runs on CLAUDE_CODE_OAUTH_TOKEN withholds that token from its commands.';
    refuse(
      'NO_LOGIN',
      null,
      message,
      'Run `claude auth login` once, or set ANTHROPIC_API_KEY, or run skill-lab in a terminal.',
    );
  }
  return refuse(
    'NO_LOGIN',
    null,
    'Claude Code is not logged in.',
    'Run `claude auth login`, or set ANTHROPIC_API_KEY.',
  );
}
