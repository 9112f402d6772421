import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { homeOf } from '../system/caller.ts';
import { copyFile } from '../system/files.ts';
import { isFile } from '../system/paths.ts';
import type { Env } from '../system/process.ts';
import { pythonUserBase, toolchainVariables } from './toolchains.ts';

const INHERITED =
  /^(PATH|PATHEXT|LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|SHELL|(PYENV|RBENV)_VERSION|RUSTUP_TOOLCHAIN|SYSTEMROOT|COMSPEC|SKILL_LAB_FAMILY|CLAUDE_CODE_GIT_BASH_PATH)$/i;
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

/** An environment built from nothing, with no credential in it: for the host, set-up scripts and command graders. */
export function plainEnvironment(callerEnv: Env, root: string, { home, tmp, cache } = privateFolders(root)): Env {
  for (const folder of [home, tmp, cache]) mkdirSync(folder, { recursive: true });
  // asdf and mise find there which release to start.
  const versions = join(homeOf(callerEnv), '.tool-versions');
  if (isFile(versions)) copyFile(versions, join(home, '.tool-versions'));
  return {
    ...Object.fromEntries(Object.entries(callerEnv).filter(([name]) => INHERITED.test(name))),
    ...toolchainVariables(callerEnv),
    PYTHONUSERBASE: pythonUserBase(join(home, '.local'), callerEnv),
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
