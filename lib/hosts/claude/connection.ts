import { type Respond, startScriptedModel } from '../../llm/scripted-model.ts';
import { pluginsOf, usesModel } from '../../model/experiment.ts';
import type { Plugin } from '../../model/plugin.ts';
import { type Problem, problem, refuse } from '../../model/problem.ts';
import { cached } from '../../system/cached.ts';
import { removeTree } from '../../system/files.ts';
import type { ConnectContext, Connection } from '../host.ts';
import { Asker } from './ask.ts';
import { converse } from './conversation.ts';
import { type Credentials, readCredentials, scriptedCredentials } from './credentials.ts';
import type { Claude } from './environment.ts';
import type { ManagedPolicy } from './events.ts';
import { FirstReplies } from './first-reply.ts';
import { confirmLogin, sharedConfigWarning } from './login.ts';
import { hookFault, toolWarning } from './policy.ts';
import { armFault, type Preflight, preflight } from './preflight.ts';
import { loadOrder } from './probe.ts';
import { claudeVersion, findClaude, holdClaude, type Program } from './program.ts';
import { refuseOuterSandbox } from './sandbox.ts';
import { sentListing, sentText } from './sent-listing.ts';

export interface ClaudeOptions {
  /** The program, where `--claude` names it. */
  program?: string;
  /** For a rehearsal: loads the model that answers on loopback in place of the user's. */
  loadScript?: () => Promise<Respond>;
  /** Keep Claude Code's configuration in each workspace. */
  isolateConfig?: boolean;
  /** A cache of installed dependencies, of which each trial gets a copy. */
  pluginCache?: string;
}

const EXTRA_USAGE = problem(
  'EXTRA_USAGE',
  null,
  "Your subscription's limit was reached, and part of this run was billed as extra usage.",
  '',
);

/** Finds Claude Code and a model for it: the user's own, or for a rehearsal a scripted one on loopback. */
export async function connectToClaude(
  options: ClaudeOptions,
  context: ConnectContext,
): Promise<Omit<Connection, 'recordsReads'>> {
  const { callerEnv, newFolder, install, signal } = context;
  let held: Promise<Program> | undefined;
  const program = (): Promise<Program> =>
    (held ??= holdClaude(findClaude(options.program, callerEnv), callerEnv, newFolder));
  const reached = context.needsModel ? await reachModel(await program(), options, context) : null;
  const asker = new Asker();
  const firstReplies = new FirstReplies();
  /** By a model's full id. */
  const efforts = new Map<string, string | null>();
  /** What the first session reported. Every later one is held to it. */
  let first: { claude: Claude; policy: ManagedPolicy } | undefined;
  let extraUsage = false;
  const onExtraUsage = (): void => {
    extraUsage = true;
  };
  const claude = (): Claude => {
    if (!reached) throw new Error('A trial needs a model, and the run was started without one.');
    return first?.claude ?? reached.claude;
  };
  const pin = (found: Preflight): Preflight => {
    const { init, policy } = found;
    const credentials = options.loadScript ? claude().credentials : underPolicy(claude(), policy);
    first ??= { claude: { ...claude(), credentials, version: init.claude_code_version, onExtraUsage }, policy };
    return found;
  };
  const inNewFolder = <T>(
    plugins: Plugin[],
    work: (folder: string, pluginDirs: string[]) => Promise<T>,
  ): Promise<T> => {
    const folder = newFolder();
    const pluginDirs = plugins.map((plugin) => install(plugin, folder).pluginDir);
    return work(folder, pluginDirs).finally(() => removeTree(folder));
  };
  const started = new Map<string, Promise<Preflight>>();
  /** What loads does not depend on the model, so one free start serves each set of plugins. */
  const start = (model: string, plugins: Plugin[]): Promise<Preflight> =>
    cached(started, plugins.map(({ root, lacks }) => [root, lacks?.file]).join('\0') || model, () =>
      inNewFolder(plugins, (folder, pluginDirs) =>
        preflight(claude(), { folder, model, pluginDirs, signal }).then(pin),
      ),
    );
  return {
    async identify(model) {
      const { init, effort } = await start(model, []);
      efforts.set(init.model, effort);
      return { version: claude().version ?? init.claude_code_version, model: init.model };
    },
    version: async () => claudeVersion((await held)?.command ?? options.program, callerEnv, newFolder()),
    async checkLoads(planned, arm) {
      const { init, policy } = await start(planned.settings.model, pluginsOf(arm));
      return armFault(init, planned, arm) ?? hookFault(policy, arm);
    },
    listing: async ({ planned, arm, model, isolation }) =>
      inNewFolder(loadOrder('probe', arm.plugin, arm.others), (folder, pluginDirs) =>
        sentListing(claude(), {
          folder,
          model,
          pluginDirs,
          tools: planned.grants.offered,
          usualTools: planned.grants.usual,
          env: isolation.variables,
          signal,
        }),
      ),
    presented: ({ model, folder, copies }) =>
      sentText(claude(), { folder, model, pluginDirs: copies.map(({ pluginDir }) => pluginDir), signal }),
    async run(request) {
      const { planned, model, arm } = request;
      if (usesModel(planned))
        return firstReplies.inTurn(JSON.stringify([model, planned.grants, arm.agent]), async (onReply, waitedMs) => ({
          ...(await converse(claude(), request, options.pluginCache, onReply)).hostResult,
          waitedMs,
        }));
      return (await import('./wired-hook.ts')).wireHook(
        { ...(await program()), callerEnv, version: first?.claude.version },
        request,
      );
    },
    ask: (question, onRateLimit) =>
      asker.ask(claude(), question, efforts.get(question.model) ?? null, { newFolder, signal, onRateLimit }),
    isOnExtraUsage: () => extraUsage,
    warnings(cases) {
      if (!reached || !first) return [];
      const { credentials } = first.claude;
      return [
        ...sharedConfigWarning(credentials),
        ...payerWarning(reached.claude.credentials, credentials),
        ...toolWarning(first.policy, cases),
        ...(extraUsage ? [EXTRA_USAGE] : []),
      ];
    },
    close: async () => reached?.close?.(),
  };
}

/** A policy may name the provider or a gateway, which the judge must then use too, or need the user's cloud profile. */
function underPolicy({ credentials, callerEnv }: Claude, policy: ManagedPolicy): Credentials {
  const managed = readCredentials(callerEnv, policy);
  const isStoredLogin = managed.needs === 'login' || managed.needs === 'keychain';
  // The way in which a stored login was found to work still holds.
  return isStoredLogin
    ? { ...credentials, payer: managed.payer, env: { ...credentials.env, ...managed.env } }
    : managed;
}

function payerWarning(own: Credentials, { payer }: Credentials): Problem[] {
  const message = `Under a managed policy of Claude Code, this run is paid by ${payer}, and not by ${own.payer}.`;
  return payer === own.payer ? [] : [problem('MANAGED_POLICY', null, message, '')];
}

async function reachModel(
  program: Program,
  { loadScript, isolateConfig }: ClaudeOptions,
  { callerEnv, newFolder }: ConnectContext,
): Promise<{ claude: Claude; close?: () => Promise<void> }> {
  if (loadScript) {
    const { url, close } = await startScriptedModel(await loadScript());
    return { claude: { ...program, callerEnv, credentials: scriptedCredentials(url, callerEnv) }, close };
  }
  refuseOuterSandbox(callerEnv);
  const claude = await confirmLogin({ ...program, callerEnv, credentials: readCredentials(callerEnv) }, newFolder());
  if (isolateConfig && claude.credentials.needs === 'config') {
    const message = "--isolate-config loses your login, which is tied to Claude Code's own folder.";
    refuse('NO_LOGIN', null, message, 'Set ANTHROPIC_API_KEY, or drop the flag.');
  }
  return { claude };
}
