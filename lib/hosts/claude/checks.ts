import { refuse, UserError } from '../../model/problem.ts';
import type { Env } from '../../system/process.ts';
import type { Checks } from '../host.ts';
import { readCredentials } from './credentials.ts';
import type { Claude } from './environment.ts';
import { findClaude } from './locate.ts';
import { confirmLogin } from './login.ts';
import { preflight } from './preflight.ts';
import { inOuterSandbox, sandboxProblem } from './sandbox.ts';
/** The release that Skill Lab's tests run against. */
export const TESTED_CLAUDE = '2.1.358';

export function claudeChecks(
  program: string | undefined,
  callerEnv: Env,
  newFolder: () => string,
  tools: Checks,
): Checks {
  let started: Claude | undefined;
  return {
    async 'Claude Code'() {
      const claude = { command: findClaude(program, callerEnv), credentials: readCredentials(callerEnv), callerEnv };
      const { claude_code_version: version } = await preflight(claude, { folder: newFolder(), model: 'sonnet' });
      started = claude;
      const older = version.localeCompare(TESTED_CLAUDE, 'en', { numeric: true }) < 0;
      return `${version} at ${claude.command}${older ? `; Skill Lab is tested with ${TESTED_CLAUDE}, which \`claude update\` brings` : ''}`;
    },
    Login: async () => (started ? `paid by ${(await confirmLogin(started, newFolder())).credentials.payer}` : null),
    ...tools,
    async Sandbox() {
      const found = await sandboxProblem(callerEnv);
      if (found) throw new UserError(found);
      return 'starts';
    },
    async 'This session'() {
      if (!inOuterSandbox(callerEnv))
        return callerEnv.CLAUDECODE ? 'inside Claude Code, with no sandbox around this command' : null;
      const message = "This command runs inside a Claude Code session's sandbox, which cuts trials off from the model.";
      const fix = "Run skill-lab in a terminal, or add it to `sandbox.excludedCommands` in this session's settings.";
      return refuse('OUTER_SANDBOX', null, message, fix);
    },
  };
}
