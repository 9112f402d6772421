import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { stringify } from 'smol-toml';
import { shellQuote } from '../../system/paths.ts';
import type { Env } from '../../system/process.ts';
import { plainEnvironment, privateFolders } from '../../workspace/environment.ts';
import type { Credentials } from './credentials.ts';

/** A Codex that is ready to be started. */
export interface Codex {
  command: string;
  callerEnv: Env;
  credentials: Credentials;
  /** The version that the run began with. Every session is held to it. */
  version: string;
}

export interface HomeSpec {
  /** A throw-away folder for its home, temporary files and configuration. */
  folder: string;
  cwd: string;
  /** Further keys of config.toml, and of its `features`. */
  config: Record<string, unknown>;
  features?: Record<string, boolean>;
  /** Variables for the shell alone. Given to Codex itself, one could send it to another model. */
  shellEnv?: Env;
}

/** What would call out, outlive the session, bring in the account's own tools, or retry for ever. */
const TURNED_OFF = [
  'apps',
  'plugins',
  'remote_plugin',
  'api_key_model_discovery',
  'daemon_auto_start',
  'daemon_updates',
  'skill_mcp_dependency_install',
  'image_generation',
  'shell_snapshot',
  'unbounded_connection_retries',
];

/** A folder of programs for the shell, which the sandbox lets it read. */
export function helpersIn(folder: string): string {
  return join(folder, 'helpers', 'bin');
}

/** Codex puts `apply_patch` on PATH from its home, which the shell may not see, so the same command is made here. */
function writeHelpers(command: string, folder: string): string {
  const helpers = helpersIn(folder);
  mkdirSync(helpers, { recursive: true });
  const script = `#!/bin/sh\nexec ${shellQuote(command)} --codex-run-as-apply-patch "\${1:-$(cat)}"\n`;
  writeFileSync(join(helpers, 'apply_patch'), script, { mode: 0o755 });
  return helpers;
}

/** Writes a configuration that holds nothing of the user's but their way to the model, and gives Codex's environment. */
export function prepareHome(
  { command, credentials, callerEnv }: Codex,
  { folder, config, features, shellEnv }: HomeSpec,
): Env {
  const home = join(folder, 'codex');
  // Codex unpacks its own skills here. The shell must read them, and may not see the rest of this folder.
  const skills = join(privateFolders(folder).home, '.codex', 'skills');
  for (const each of [home, skills]) mkdirSync(each, { recursive: true });
  symlinkSync(skills, join(home, 'skills'));
  if (credentials.loginFile) symlinkSync(credentials.loginFile, join(home, 'auth.json'));
  const settings = {
    approval_policy: 'never',
    // A login shell would reset PATH.
    allow_login_shell: false,
    web_search: 'disabled',
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    feedback: { enabled: false },
    cli_auth_credentials_store: credentials.loginFile ? 'file' : 'ephemeral',
    shell_environment_policy: { exclude: Object.keys(credentials.env), set: shellEnv ?? {} },
    features: { ...Object.fromEntries(TURNED_OFF.map((name) => [name, false])), ...features },
    ...credentials.config,
    ...config,
  };
  writeFileSync(join(home, 'config.toml'), stringify(settings), { mode: 0o600 });
  const env = plainEnvironment(callerEnv, folder);
  const PATH = [env.PATH, writeHelpers(command, folder)].filter(Boolean).join(delimiter);
  return { ...env, ...credentials.env, PATH, CODEX_HOME: home };
}
