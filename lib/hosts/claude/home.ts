import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeTree } from '../../system/files.ts';
import { isDirectory, isWithin, realPath } from '../../system/paths.ts';
import type { Env } from '../../system/process.ts';
import { privateFolders } from '../../workspace/environment.ts';

const ZSH_FILES = ['.zshenv', '.zprofile', '.zshrc', '.zlogin', '.zlogout'];
/** Claude Code starts a shell and git outside the sandbox, and these files would tell them what to run. */
const START_UP_FILES = [
  ...['.profile', '.bashrc', '.bash_profile', '.bash_login', '.bash_logout', '.gitconfig'],
  ...ZSH_FILES,
];
const GUARDED = [...START_UP_FILES, ...ZSH_FILES.map((name) => `${name}.zwc`), '.config/git'];
const CONFIGURATION = ['.claude', '.claude.json', '.config/anthropic'];

/** The part of a session's home folder that a trial may use. */
export interface Home {
  /** What `~` names to Claude Code itself, and so to its file tools. */
  path: string;
  /** False where a credential needs the user's own, which is never written. */
  throwAway: boolean;
  /** False where a login, or a variable that the user passes, puts Claude Code's configuration in a folder that lasts. */
  hasOwnConfig: boolean;
  writable: string[];
  /** Within those, and not to be written in any way. */
  readOnly: string[];
  /** Claude Code's own configuration. The sandbox guards each part of it; the file tools stay out of all of it. */
  configuration: string[];
  /** Where Claude Code saves a tool's output that is too long to show. */
  savedOutput: string;
}

/** `env` is the session's environment, and `disposable` the folders that are thrown away with the trial. */
export function prepareHome(env: Env, cwd: string, folder: string, disposable: string[]): Home {
  const isDisposable = (path: string): boolean => disposable.some((each) => isWithin(each, path));
  const path = realPath(env.HOME ?? folder);
  const config = realPath(env.CLAUDE_CONFIG_DIR || join(path, '.claude'));
  const plugins = env.CLAUDE_CODE_PLUGIN_CACHE_DIR ?? join(config, 'plugins');
  const throwAway = isDisposable(path);
  const own = throwAway ? path : privateFolders(folder).home;
  // The sandbox would put a device in place of each that is missing, and every shell would complain of that.
  mkdirSync(join(own, '.config', 'git'), { recursive: true });
  for (const file of START_UP_FILES.map((name) => join(own, name))) if (!existsSync(file)) writeFileSync(file, '');
  return {
    path,
    throwAway,
    hasOwnConfig: isDisposable(config),
    writable: [own, ...(isDisposable(plugins) ? [movePluginData(plugins, folder)] : [])],
    readOnly: GUARDED.map((name) => join(own, name)),
    configuration: [config, ...CONFIGURATION.map((name) => join(own, name))],
    savedOutput: join(config, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-')),
  };
}

/** Global git settings for a session in the user's own home, where Claude Code would add a line to git's ignore file. */
export function standInGitConfig(folder: string): string {
  const file = join(folder, 'gitconfig');
  writeFileSync(file, `[core]\n\texcludesFile = ${JSON.stringify(join(folder, 'gitignore'))}\n`);
  return file;
}

/** The sandbox keeps all of Claude Code's plugins folder read-only, so the data folders stand elsewhere, behind a link. */
function movePluginData(plugins: string, folder: string): string {
  const [link, data] = [join(plugins, 'data'), join(folder, 'plugin-data')];
  for (const each of [plugins, data]) mkdirSync(each, { recursive: true });
  if (isDirectory(link)) cpSync(link, data, { recursive: true, verbatimSymlinks: true });
  removeTree(link);
  symlinkSync(data, link, 'junction');
  return data;
}
