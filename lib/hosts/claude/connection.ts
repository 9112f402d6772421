import { startScriptedModel } from '../../llm/scripted-model.ts';
import { pluginsOf, usesModel } from '../../model/experiment.ts';
import type { Plugin } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import { removeTree } from '../../system/files.ts';
import type { ConnectContext, Connection } from '../host.ts';
import { armFault } from './arm-check.ts';
import { askThroughClaude } from './ask.ts';
import { converse } from './conversation.ts';
import { readCredentials, scriptedCredentials } from './credentials.ts';
import type { Claude } from './environment.ts';
import type { Init } from './events.ts';
import type { ClaudeOptions } from './host.ts';
import { findClaude } from './locate.ts';
import { confirmLogin } from './login.ts';
import { preflight } from './preflight.ts';
import { loadOrder } from './probe.ts';
import { sentListing } from './sent-listing.ts';
import { claudeVersion } from './version.ts';
/** Finds Claude Code and a model for it: the user's own, or for a rehearsal a scripted one on loopback. */
export async function connectToClaude(options: ClaudeOptions, context: ConnectContext): Promise<Connection> {
  const { callerEnv, newFolder, install, signal } = context;
  const program = (): string => findClaude(options.program, callerEnv);
  const reached = context.needsModel ? await reachModel(program(), options, context) : null;
  const claude = (): Claude => {
    if (!reached) throw new Error('A trial needs a model, and the run was started without one.');
    return reached.claude;
  };
  const inNewFolder = async <T>(
    plugins: Plugin[],
    work: (folder: string, pluginDirs: string[]) => Promise<T>,
  ): Promise<T> => {
    const folder = newFolder();
    try {
      return await work(
        folder,
        plugins.map((plugin) => install(plugin, folder).pluginDir),
      );
    } finally {
      removeTree(folder);
    }
  };
  const started = new Map<string, Promise<Init>>();
  /** What loads does not depend on the model, so one free start serves each set of plugins. */
  const start = (model: string, plugins: Plugin[]): Promise<Init> => {
    const key = plugins.map(({ root }) => root).join('\0') || model;
    const init =
      started.get(key) ??
      inNewFolder(plugins, (folder, pluginDirs) => preflight(claude(), { folder, model, pluginDirs, signal }));
    started.set(key, init);
    return init;
  };
  return {
    async identify(model) {
      const init = await start(model, []);
      return { version: init.claude_code_version, model: init.model };
    },
    version: () => claudeVersion(options.program, callerEnv, newFolder()),
    prove: async (planned, arm) => armFault(await start(planned.settings.model, pluginsOf(arm)), planned, arm),
    listing: ({ planned, arm, model, isolation }) =>
      inNewFolder(loadOrder('probe', arm.plugin, arm.others), (folder, pluginDirs) =>
        sentListing(claude(), {
          folder,
          model,
          pluginDirs,
          tools: planned.grants.offered,
          env: isolation.variables,
          signal,
        }),
      ),
    async run(request) {
      if (usesModel(request.planned)) return (await converse(claude(), request, options.pluginCache)).performed;
      return (await import('./wired-hook.ts')).wireHook({ command: program(), callerEnv }, request);
    },
    replay: async (request, stream) => (await import('./replay.ts')).replay(claude(), request, stream),
    ask: (question, onRateLimit) => askThroughClaude(claude(), question, { newFolder, signal, onRateLimit }),
    close: async () => reached?.close?.(),
  };
}

async function reachModel(
  command: string,
  { loadScript, isolateConfig }: ClaudeOptions,
  { callerEnv, newFolder }: ConnectContext,
): Promise<{ claude: Claude; close?: () => Promise<void> }> {
  if (loadScript) {
    const { url, close } = await startScriptedModel(await loadScript());
    return { claude: { command, callerEnv, credentials: scriptedCredentials(url, callerEnv) }, close };
  }
  const claude = await confirmLogin({ command, callerEnv, credentials: readCredentials(callerEnv) }, newFolder());
  if (isolateConfig && claude.credentials.needs === 'config') {
    const message = "--isolate-config loses your login, which is tied to Claude Code's own folder.";
    refuse('NO_LOGIN', null, message, 'Set ANTHROPIC_API_KEY, or drop the flag.');
  }
  return { claude };
}
