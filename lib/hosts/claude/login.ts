import { type Problem, problem, refuse } from '../../model/problem.ts';
import { runProcess } from '../../system/process.ts';
import { type Credentials, consoleKey } from './credentials.ts';
import { type Claude, claudeEnvironment } from './environment.ts';

/** The ways to use a stored login, the most isolated first. */
function waysIn({ credentials, callerEnv }: Claude): Credentials[] {
  const key = consoleKey(callerEnv);
  const env = { ...credentials.env, ANTHROPIC_API_KEY: key };
  return [
    credentials,
    ...(key ? [{ ...credentials, env, needs: 'none' as const, fromLogin: true }] : []),
    ...(credentials.needs === 'login' ? [{ ...credentials, needs: 'keychain' as const }] : []),
    { ...credentials, needs: 'config' },
  ];
}

/** Checks a stored login for free, and returns the most isolated way to use it. Keys and helpers are taken as given. */
export async function confirmLogin(claude: Claude, folder: string): Promise<Claude> {
  const { needs } = claude.credentials;
  if (needs === 'none' || needs === 'home') return claude;
  for (const credentials of waysIn(claude)) {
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
  if (!claude.callerEnv.CLAUDECODE)
    refuse('NO_LOGIN', null, 'Claude Code is not logged in.', 'Run `claude auth login`, or set ANTHROPIC_API_KEY.');
  const message =
    'Claude Code is not logged in here. A session that runs on CLAUDE_CODE_OAUTH_TOKEN withholds that token from its commands.';
  const fix = 'Run `claude auth login` once, or set ANTHROPIC_API_KEY, or run skill-lab in a terminal.';
  return refuse('NO_LOGIN', null, message, fix);
}

export function sharedConfigWarning({ needs, configDir }: Credentials): Problem[] {
  const message = `Your login works only with ${configDir}, so trials use that folder and may leave files in it.`;
  const fix = 'Set CLAUDE_CODE_OAUTH_TOKEN (from `claude setup-token`) or ANTHROPIC_API_KEY to keep them out.';
  return needs === 'config' ? [problem('LOGIN_NOT_ISOLATED', null, message, fix)] : [];
}
