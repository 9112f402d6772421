import { refuse } from '../../model/problem.ts';
import type { Env } from '../../system/process.ts';
import type { Host } from '../host.ts';
import { codexChecks } from './checks.ts';
import type { CodexOptions } from './connection.ts';
import { type Credentials, codexHome, readCredentials, scriptedCredentials } from './credentials.ts';
import { unloadedParts, whatCodexLacks } from './lacks.ts';
import { isClaudeModel } from './models.ts';
import { installedVersion, locateCodex, refuseMissingCodex } from './program.ts';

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
