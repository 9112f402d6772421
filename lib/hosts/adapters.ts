import type { Respond } from '../llm/scripted-model.ts';
import type { HostId } from '../model/host.ts';
import type { RunOptions } from '../model/options.ts';
import type { Env } from '../system/process.ts';
import { claudeHost } from './claude/host.ts';
import { codexHost } from './codex/host.ts';
import type { Host } from './host.ts';

type Given = Partial<RunOptions> & { loadScript?: () => Promise<Respond>; pluginCache?: string };

export const ADAPTERS: Record<HostId, (given: Given, callerEnv: Env) => Host> = {
  claude: (given, callerEnv) => claudeHost({ ...given, program: given.claude }, callerEnv),
  codex: (given, callerEnv) => codexHost({ ...given, program: given.codex }, callerEnv),
};
