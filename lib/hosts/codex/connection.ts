import type { Respond } from '../../llm/scripted-model.ts';
import { type PlannedCase, pluginsOf } from '../../model/experiment.ts';
import type { RunOptions } from '../../model/options.ts';
import type { Plugin } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import { isShellRule } from '../../model/tools.ts';
import { cached } from '../../system/cached.ts';
import { removeTree } from '../../system/files.ts';
import type { ConnectContext, Connection } from '../host.ts';
import { ask } from './ask.ts';
import { converse } from './conversation.ts';
import { expiresSoon, readCredentials, refuseLoggedOut, scriptedCredentials } from './credentials.ts';
import { readListing } from './events.ts';
import type { Codex } from './home.ts';
import { failureOf } from './outcome.ts';
import { bareSession, type Preflight, preflight, recordsReads } from './preflight.ts';
import { checkedVersion, isClaudeModel } from './program.ts';
import { startResponsesModel } from './scripted-model.ts';
import { runSession } from './session.ts';
import { armFault, placeSkills } from './skills.ts';

export interface CodexOptions extends Partial<Pick<RunOptions, 'sandbox' | 'disallowTools' | 'model' | 'maxCostUsd'>> {
  /** The program, where `--codex` names it. */
  program?: string;
  /** For a rehearsal: loads the model that answers on loopback in place of the user's. */
  loadScript?: () => Promise<Respond>;
}

/** Starts Codex once on the user's login, with no message, and gives the model that it would use. */
export async function defaultModel(codex: Codex, folder: string, signal?: AbortSignal): Promise<string> {
  const { credentials } = codex;
  const spec = { ...bareSession(folder), model: credentials.model, refreshLogin: expiresSoon(credentials), signal };
  const session = await runSession(codex, spec);
  const fault = failureOf(session)?.message;
  return (!fault && session.model) || refuse('CODEX_FAILED', null, fault ?? 'Codex did not start.', '');
}

/** Finds a model for Codex: the user's own, or for a rehearsal a scripted one on loopback. */
export async function connectToCodex(
  command: string,
  options: CodexOptions,
  context: ConnectContext,
): Promise<Connection> {
  const { callerEnv, newFolder, install, signal } = context;
  const version = await checkedVersion(command, callerEnv, newFolder());
  const scripted = options.loadScript && (await startResponsesModel(await options.loadScript()));
  const credentials = scripted ? scriptedCredentials(scripted.url) : readCredentials(callerEnv);
  if (context.needsModel) refuseLoggedOut(credentials);
  const codex = { command, callerEnv, credentials, version };
  let first: Promise<string> | undefined;
  const identify: Connection['identify'] = async (model) => {
    first ??= defaultModel(codex, newFolder(), signal);
    const usual = await first;
    return { version, model: isClaudeModel(model) ? usual : model };
  };
  const isSandboxed = ({ grants }: PlannedCase): boolean =>
    options.sandbox !== false || !grants.rules.some(isShellRule);
  const started = new Map<string, Promise<Preflight & { folder: string }>>();
  /** One free start serves each set of plugins. */
  const start = (model: string, plugins: Plugin[], sandboxed: boolean): Promise<Preflight & { folder: string }> => {
    const key = JSON.stringify([model, sandboxed, plugins.map(({ root, lacks }) => [root, lacks?.file])]);
    const run = async (folder: string) => {
      const skills = placeSkills(plugins.map((plugin) => install(plugin, folder)));
      const bare = { ...bareSession(folder, skills), model, signal };
      return { folder, ...(await preflight(codex, bare, sandboxed).finally(() => removeTree(folder))) };
    };
    return cached(started, key, () => run(newFolder()));
  };
  const proofs = new Map<boolean, Promise<boolean>>();
  return {
    identify,
    version: async () => version,
    async checkLoads(planned, arm) {
      const { model } = await identify(planned.settings.model);
      const { session, fault, folder } = await start(model, pluginsOf(arm), isSandboxed(planned));
      return fault ?? armFault(session.skills, session.observer.setting.skills, planned, arm, [folder]);
    },
    async listing({ planned, arm, model }) {
      const { session, fault } = await start(model, pluginsOf(arm), isSandboxed(planned));
      const { listing, setting } = session.observer;
      const entries = readListing(listing).map(({ name, description, path }) => [
        setting.skills.find((each) => each.path === path)?.name ?? name,
        description,
      ]);
      return fault ? null : Object.fromEntries(entries);
    },
    presented: async ({ model, folder, copies }) =>
      (await preflight(codex, { ...bareSession(folder, placeSkills(copies)), model, signal }, false)).sent,
    recordsReads(planned) {
      const sandboxed = isSandboxed(planned);
      return cached(proofs, sandboxed, () => recordsReads(codex, newFolder(), sandboxed, signal));
    },
    run: (request) => converse(codex, request),
    ask: (question, onRateLimit) => ask(codex, question, { newFolder, signal, onRateLimit }),
    warnings: () => [],
    close: async () => scripted?.close(),
  };
}
