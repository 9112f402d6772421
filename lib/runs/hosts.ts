import { ADAPTERS } from '../hosts/adapters.ts';
import { historyOf, readConversation } from '../hosts/claude/history/conversation.ts';
import type { Host } from '../hosts/host.ts';
import { hostIdOf } from '../model/host.ts';
import type { RunOptions } from '../model/options.ts';
import type { Env } from '../system/process.ts';

/** The host that a command's options name. This is the one place where one is chosen. */
export function hostFor(options: Partial<RunOptions>, callerEnv: Env, pluginCache?: string): Host {
  const { modelScript } = options;
  const loadScript =
    modelScript === undefined
      ? undefined
      : async () => (await import('./model-script.ts')).loadModelScript(modelScript);
  return ADAPTERS[hostIdOf(options)]({ ...options, loadScript, pluginCache }, callerEnv);
}

/** A conversation from the user's own history. Only Claude Code's can be read. */
export const pastConversation = readConversation;
export const userHistory = historyOf;
