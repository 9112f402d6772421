import { refuse, UserError } from '../../model/problem.ts';
import { withoutTools } from '../../model/reason.ts';
import { SHELL_TOOL } from '../../model/tools.ts';
import type { Env } from '../../system/process.ts';
import type { Checks } from '../host.ts';
import { readsCheck } from '../planted-reads.ts';
import { isOlder } from '../programs.ts';
import { readCredentials } from './credentials.ts';
import type { Claude } from './environment.ts';
import type { ManagedPolicy } from './events.ts';
import { confirmLogin, sharedConfigWarning } from './login.ts';
import { blocksHooks, reroutes, restrictedTools } from './policy.ts';
import { preflight } from './preflight.ts';
import { findClaude, TESTED_CLAUDE } from './program.ts';
import { inOuterSandbox, refuseOuterSandbox, sandboxProblem } from './sandbox.ts';
import { type Proof, prove } from './sandbox-proof.ts';

const USUAL_TOOLS = ['Read', 'Glob', 'Grep', 'Skill', 'Agent', 'Write', 'Edit', SHELL_TOOL];

export function claudeChecks(
  program: string | undefined,
  callerEnv: Env,
  newFolder: () => string,
  tools: Checks,
  platform = process.platform,
): Checks {
  let started: { claude: Claude; policy: ManagedPolicy } | undefined;
  let proof: Proof | undefined;
  return {
    async Platform() {
      if (platform !== 'win32') return null;
      const message =
        'Trials are not supported on Windows itself. `validate`, `audit`, `report` and dry runs need none.';
      return refuse('PLATFORM', null, message, 'For trials, install Skill Lab and Claude Code in WSL 2.');
    },
    async 'Claude Code'() {
      const claude = { command: findClaude(program, callerEnv), credentials: readCredentials(callerEnv), callerEnv };
      const { init, policy } = await preflight(claude, { folder: newFolder(), model: 'sonnet' });
      started = { claude: { ...claude, credentials: readCredentials(callerEnv, policy) }, policy };
      const older = isOlder(init.claude_code_version, TESTED_CLAUDE);
      return `${init.claude_code_version} at ${claude.command}${older ? `; Skill Lab is tested with ${TESTED_CLAUDE}, which \`claude update\` brings` : ''}`;
    },
    async Login() {
      if (!started) return null;
      const { credentials } = await confirmLogin(started.claude, newFolder());
      const notes = sharedConfigWarning(credentials).flatMap(({ message, fix }) => `. ${message} ${fix}`);
      return `paid by ${credentials.payer}${notes.join('')}`;
    },
    ...tools,
    async Sandbox() {
      if (platform === 'win32') return null;
      const mayProve = inOuterSandbox(callerEnv) ? undefined : started?.claude;
      const missing = await sandboxProblem(callerEnv);
      proof = mayProve && (await prove(mayProve, !missing));
      const found = missing ?? proof?.sandbox ?? 'unproved';
      if (typeof found !== 'string') throw new UserError(found);
      return found === 'proved' ? 'Claude Code ran a command in it' : 'starts, but was not tried through Claude Code';
    },
    Reads: async () => (proof ? readsCheck(proof.recordsReads) : null),
    'Managed policy': async () => (started ? describePolicy(started.policy) : null),
    async 'This session'() {
      refuseOuterSandbox(callerEnv);
      return callerEnv.CLAUDECODE ? 'inside Claude Code, with no sandbox around this command' : null;
    },
  };
}

function describePolicy(policy: ManagedPolicy): string | null {
  const tools = restrictedTools(policy, USUAL_TOOLS);
  const faults = [
    ...(tools.length > 0 ? [`It denies ${tools.join(', ')}.`] : []),
    ...(blocksHooks(policy) ? ['It turns off hooks, so a plugin that has any cannot be measured.'] : []),
  ];
  const fix = blocksHooks(policy) ? 'Use a machine without that policy.' : withoutTools(tools);
  if (faults.length > 0) refuse('MANAGED_POLICY', null, faults.join(' '), fix);
  return reroutes(policy) ? 'chooses the provider, so --model-script and wired hook tests cannot run' : null;
}
