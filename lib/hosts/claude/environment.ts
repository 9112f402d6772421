import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isDirectory } from '../../system/paths.ts';
import type { Env } from '../../system/process.ts';
import { type Credentials, maxRetries } from './credentials.ts';

/** A way to start Claude Code. */
export interface Claude {
  command: string;
  credentials: Credentials;
}

const INHERITED =
  /^(PATH|PATHEXT|LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|SHELL|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|JAVA_HOME|GOROOT|DOTNET_ROOT|SYSTEMROOT|COMSPEC|CLAUDE_CODE_GIT_BASH_PATH)$/i;
/** Version managers look for their toolchains in the home folder, which a trial does not have. */
const TOOLCHAINS = {
  RUSTUP_HOME: '.rustup',
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  ASDF_DATA_DIR: '.asdf',
  VOLTA_HOME: '.volta',
  MISE_DATA_DIR: '.local/share/mise',
};
const CACHES = [
  'XDG_CACHE_HOME',
  'npm_config_cache',
  'PIP_CACHE_DIR',
  'UV_CACHE_DIR',
  'CARGO_HOME',
  'GOPATH',
  'GOCACHE',
  'GRADLE_USER_HOME',
  'NUGET_PACKAGES',
  'DOTNET_CLI_HOME',
  'COMPOSER_HOME',
  'YARN_CACHE_FOLDER',
];

/** The folders that stand in for the user's own, all below one that is thrown away. */
export function privateFolders(root: string): { home: string; tmp: string; cache: string } {
  return { home: join(root, 'home'), tmp: join(root, 'tmp'), cache: join(root, 'cache') };
}

/** An environment built from nothing, with no credential in it: for Claude Code, set-up scripts and command graders. */
export function plainEnvironment(root: string, { home, tmp, cache } = privateFolders(root)): Env {
  for (const folder of [home, tmp, cache]) mkdirSync(folder, { recursive: true });
  const toolchains = Object.entries(TOOLCHAINS).map(
    ([name, folder]) => [name, process.env[name] ?? join(homedir(), folder)] as const,
  );
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    ...Object.fromEntries(toolchains.filter(([, folder]) => isDirectory(folder))),
    ...Object.fromEntries(CACHES.map((name) => [name, join(cache, name.toLowerCase())])),
    HOME: home,
    USERPROFILE: home,
    TMPDIR: tmp,
    TMP: tmp,
    TEMP: tmp,
    TERM: 'dumb',
    GIT_CONFIG_NOSYSTEM: '1',
  };
}

export function claudeEnvironment(credentials: Credentials, root: string): Env {
  const { home, tmp } = privateFolders(root);
  const realHome = { HOME: homedir(), USERPROFILE: homedir() };
  const access: Record<Credentials['needs'], Env> = {
    none: {},
    // The login is used where it stands: refreshing a copy would log the user out.
    login: { CLAUDE_SECURESTORAGE_CONFIG_DIR: credentials.configDir },
    home: { ...realHome, CLAUDE_CONFIG_DIR: join(home, '.claude') },
    // The Keychain entry is named after the folder, and has its plain name where that is empty.
    keychain: {
      ...realHome,
      CLAUDE_CONFIG_DIR: join(home, '.claude'),
      CLAUDE_SECURESTORAGE_CONFIG_DIR: process.env.CLAUDE_CONFIG_DIR ?? '',
    },
    config: { ...realHome, CLAUDE_CONFIG_DIR: process.env.CLAUDE_CONFIG_DIR },
  };
  return {
    ...plainEnvironment(root),
    ...credentials.env,
    ...access[credentials.needs],
    CLAUDE_CODE_TMPDIR: tmp,
    CLAUDE_CODE_MAX_RETRIES: String(maxRetries(credentials)),
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
    ENABLE_CLAUDEAI_MCP_SERVERS: 'false',
  };
}
