import { join } from 'node:path';
import { guessModel } from '../../llm/prices.ts';
import { homeOf } from '../../system/caller.ts';
import type { Env } from '../../system/process.ts';
import type { Account, Host } from '../host.ts';
import { claudeChecks } from './checks.ts';
import type { ClaudeOptions } from './connection.ts';
import { type Credentials, readCredentials, scriptedCredentials } from './credentials.ts';
import { installedVersion } from './installed-version.ts';
import { locateClaude } from './locate.ts';
import { inOuterSandbox, sandboxMissing, sandboxProblem } from './sandbox.ts';
import { proveSandbox } from './sandbox-proof.ts';

export function claudeHost(given: ClaudeOptions, callerEnv: Env): Host {
  // It is found once, so that an update cannot give one run two programs.
  const command = locateClaude(given.program, callerEnv);
  const options = { ...given, program: command ?? given.program };
  return {
    id: 'claude',
    workspaceFolders: [...(options.isolateConfig ? ['config'] : []), ...(options.pluginCache ? ['plugins'] : [])],
    account: () =>
      accountOf(options.loadScript ? scriptedCredentials('', callerEnv) : readCredentials(callerEnv), callerEnv),
    // Claude Code only warns of any other, and goes on at its default.
    efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
    guessModel,
    guessVersion: () => installedVersion(options.program, callerEnv),
    async sandboxProblem({ mayStart, paid, signal }) {
      const found = mayStart ? await sandboxProblem(callerEnv) : sandboxMissing(callerEnv);
      if (found || !mayStart || !paid || !command || inOuterSandbox(callerEnv)) return found;
      const proof = await proveSandbox({ command, callerEnv }, signal);
      return typeof proof === 'string' ? null : proof;
    },
    checks: (newFolder, tools) => claudeChecks(options.program, callerEnv, newFolder, tools),
    connect: async (context) => (await import('./connection.ts')).connectToClaude(options, context),
  };
}

function accountOf({ payer, endpoint, env, secrets, configDir }: Credentials, callerEnv: Env): Account {
  const nameOf = (value: string): string | undefined => Object.entries(env).find(([, each]) => each === value)?.[0];
  return {
    payer,
    endpoint,
    secrets: Object.fromEntries(
      secrets.map((value, index) => [`host-${nameOf(value) ?? `login-${index + 1}`}`, value]),
    ),
    privatePaths: [configDir, join(homeOf(callerEnv), '.claude.json'), join(homeOf(callerEnv), '.config', 'anthropic')],
  };
}
