import { readConversation } from '../hosts/claude/history/conversation.ts';
import { claudeHost } from '../hosts/claude/host.ts';
import { codexHost } from '../hosts/codex/host.ts';
import type { Host } from '../hosts/host.ts';
import type { RunOptions } from '../model/options.ts';
import type { Env } from '../system/process.ts';

/** The host that a command's options name. This is the one place where one is chosen. */
export function hostFor(options: Partial<RunOptions>, callerEnv: Env, pluginCache?: string): Host {
  const { host, claude, codex, modelScript, isolateConfig } = options;
  const loadScript =
    modelScript === undefined
      ? undefined
      : async () => (await import('./model-script.ts')).loadModelScript(modelScript);
  if (host === 'codex') return codexHost({ ...options, program: codex, loadScript }, callerEnv);
  return claudeHost({ program: claude, loadScript, isolateConfig, pluginCache }, callerEnv);
}

/** A conversation from the user's own history. Only Claude Code's can be read. */
export const pastConversation = readConversation;
