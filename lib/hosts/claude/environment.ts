import { join } from 'node:path';
import { homeOf } from '../../system/caller.ts';
import type { Env } from '../../system/process.ts';
import { plainEnvironment, privateFolders } from '../../workspace/environment.ts';
import { type Credentials, maxRetries } from './credentials.ts';

/** A way to start Claude Code. */
export interface Claude {
  command: string;
  /** The user's own file, where `command` may be a run's copy of it, and the version that the files around it give. */
  installed?: { path: string; version: string | null };
  credentials: Credentials;
  callerEnv: Env;
  /** The release that every session must report, once it is known. */
  version?: string;
  /** Called when a subscription has passed into paid extra usage. */
  onExtraUsage?: () => void;
}

export function claudeEnvironment({ credentials, callerEnv }: Claude, root: string): Env {
  const { home, tmp } = privateFolders(root);
  const realHome = { HOME: homeOf(callerEnv), USERPROFILE: homeOf(callerEnv) };
  const access: Record<Credentials['needs'], Env> = {
    none: {},
    // The login is used where it stands: refreshing a copy would log the user out.
    login: { CLAUDE_SECURESTORAGE_CONFIG_DIR: credentials.configDir },
    home: { ...realHome, CLAUDE_CONFIG_DIR: join(home, '.claude') },
    // The Keychain entry is named after the folder, and has its plain name where that is empty.
    keychain: {
      ...realHome,
      CLAUDE_CONFIG_DIR: join(home, '.claude'),
      CLAUDE_SECURESTORAGE_CONFIG_DIR: callerEnv.CLAUDE_CONFIG_DIR ?? '',
    },
    config: {
      ...realHome,
      CLAUDE_CONFIG_DIR: callerEnv.CLAUDE_CONFIG_DIR,
      CLAUDE_CODE_PLUGIN_CACHE_DIR: join(home, '.claude', 'plugins'),
    },
  };
  return {
    ...plainEnvironment(callerEnv, root),
    ...credentials.env,
    ...access[credentials.needs],
    CLAUDE_CODE_TMPDIR: tmp,
    CLAUDE_CODE_MAX_RETRIES: String(maxRetries(credentials)),
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: '1',
    CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
    // A subscription would ask for the one-hour cache, which costs more to write.
    CLAUDE_CODE_PROMPT_CACHE_TTL: '5m',
    ENABLE_CLAUDEAI_MCP_SERVERS: 'false',
  };
}
