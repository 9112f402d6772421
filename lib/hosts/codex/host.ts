import { refuse } from '../../model/problem.ts';
import type { Env } from '../../system/process.ts';
import type { Checks, Host } from '../host.ts';
import { readsCheck } from '../planted-reads.ts';
import type { CodexOptions } from './connection.ts';
import { type Credentials, codexHome, readCredentials, refuseLoggedOut, scriptedCredentials } from './credentials.ts';
import type { Codex } from './home.ts';
import { unloadedParts, whatCodexLacks } from './lacks.ts';
import { checkedVersion, installedVersion, isClaudeModel, locateCodex, refuseMissingCodex } from './program.ts';

export function codexHost(options: CodexOptions, callerEnv: Env): Host {
  const { program, model, maxCostUsd } = options;
  if (maxCostUsd !== undefined) {
    const message = 'Codex reports tokens and no price, so --max-cost-usd could not be kept.';
    refuse('NO_PRICE', null, message, 'Drop the flag, and limit the run with --case or --runs.');
  }
  if (model && isClaudeModel(model))
    refuse(
      'MODEL_UNKNOWN',
      null,
      `${model} is one of Claude's models.`,
      "Name one of Codex's, or none for its default.",
    );
  // It is found once, so that an update cannot give one run two programs.
  const command = locateCodex(program, callerEnv);
  const find = (): string => {
    if (process.platform === 'win32')
      refuse('PLATFORM', null, 'Trials are not supported on Windows itself.', 'Install Skill Lab and Codex in WSL 2.');
    return command ?? refuseMissingCodex(program);
  };
  const credentials = (): Credentials => (options.loadScript ? scriptedCredentials('') : readCredentials(callerEnv));
  const modelName = (name: string): string => (isClaudeModel(name) ? (credentials().model ?? "Codex's default") : name);
  return {
    id: 'codex',
    workspaceFolders: [],
    account() {
      const { payer, endpoint, effort, secrets } = credentials();
      const named = Object.entries(secrets).map(([name, value]) => [`host-${name}`, value]);
      return { payer, endpoint, effort, secrets: Object.fromEntries(named), privatePaths: [codexHome(callerEnv)] };
    },
    guessModel: modelName,
    modelName,
    guessVersion: () => (command ? installedVersion(command) : null),
    lacks: (planned) => whatCodexLacks(planned, options.disallowTools ?? []),
    efforts: ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max', 'ultra', 'persistent'],
    ignoresPluginOptions: true,
    mayOmitDescriptions: true,
    leavesOut: unloadedParts,
    // Without its shell Codex cannot even read a skill, so there is nothing to withhold. Each arm's proof tries the sandbox.
    sandboxProblem: async () => null,
    checks: (newFolder, tools) => codexChecks(find, callerEnv, newFolder, tools),
    connect: async (context) => (await import('./connection.ts')).connectToCodex(find(), options, context),
  };
}

function codexChecks(find: () => string, callerEnv: Env, newFolder: () => string, tools: Checks): Checks {
  let codex: Codex | undefined;
  return {
    async Codex() {
      const command = find();
      const version = await checkedVersion(command, callerEnv, newFolder());
      codex = { command, version, callerEnv, credentials: scriptedCredentials('') };
      return `${version} at ${command}`;
    },
    async Login() {
      if (!codex) return null;
      const credentials = readCredentials(callerEnv);
      refuseLoggedOut(credentials);
      const { defaultModel } = await import('./connection.ts');
      return `paid by ${credentials.payer}, on ${await defaultModel({ ...codex, credentials }, newFolder())} by default`;
    },
    ...tools,
    async Sandbox() {
      if (!codex) return null;
      const { bareSession, preflight } = await import('./preflight.ts');
      const { fault } = await preflight(codex, bareSession(newFolder()), true);
      return fault ? refuse('NO_SANDBOX', null, fault, '') : 'Codex ran a command in it';
    },
    async Reads() {
      const { recordsReads } = await import('./preflight.ts');
      return codex ? readsCheck(await recordsReads(codex, newFolder(), true)) : null;
    },
  };
}
