import { join } from 'node:path';
import { guessModel } from '../../llm/prices.ts';
import { pluginsOf } from '../../model/experiment.ts';
import { isShellRule } from '../../model/tools.ts';
import { cached } from '../../system/cached.ts';
import { homeOf } from '../../system/caller.ts';
import type { Env } from '../../system/process.ts';
import { hasOwnCode } from '../../target/project-code.ts';
import type { Account, Host } from '../host.ts';
import { claudeChecks } from './checks.ts';
import type { ClaudeOptions } from './connection.ts';
import { type Credentials, readCredentials, scriptedCredentials } from './credentials.ts';
import { installedVersion, locateClaude } from './program.ts';
import { inOuterSandbox, sandboxMissing, sandboxProblem } from './sandbox.ts';
import { type Proof, prove } from './sandbox-proof.ts';

export function claudeHost(given: ClaudeOptions, callerEnv: Env): Host {
  // It is found once, so that an update cannot give one run two programs.
  const command = locateClaude(given.program, callerEnv);
  const options = { ...given, program: command ?? given.program };
  const proofs = new Map<boolean, Promise<Proof>>();
  const proveOnce = (program: string, sandboxed: boolean, signal: AbortSignal): Promise<Proof> =>
    cached(proofs, sandboxed, () => prove({ command: program, callerEnv }, sandboxed, signal));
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
      const { sandbox } = await proveOnce(command, true, signal);
      return typeof sandbox === 'string' ? null : sandbox;
    },
    checks: (newFolder, tools) => claudeChecks(options.program, callerEnv, newFolder, tools),
    connect: async (context) => ({
      ...(await (await import('./connection.ts')).connectToClaude(options, context)),
      async recordsReads({ grants }, arm, isolation) {
        const hasShell = grants.rules.some(isShellRule);
        if (!hasShell && !pluginsOf(arm).some(hasOwnCode)) return true;
        return !!command && (await proveOnce(command, hasShell && isolation.sandbox, context.signal)).recordsReads;
      },
    }),
  };
}

function accountOf({ payer, endpoint, env, settings, secrets, configDir }: Credentials, callerEnv: Env): Account {
  const nameOf = (value: string): string | undefined => Object.entries(env).find(([, each]) => each === value)?.[0];
  return {
    payer,
    endpoint,
    modelSettings: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => /MODEL|BETAS/.test(name))),
      modelOverrides: settings.modelOverrides,
    },
    secrets: Object.fromEntries(
      secrets.map((value, index) => [`host-${nameOf(value) ?? `login-${index + 1}`}`, value]),
    ),
    privatePaths: [configDir, join(homeOf(callerEnv), '.claude.json'), join(homeOf(callerEnv), '.config', 'anthropic')],
  };
}
