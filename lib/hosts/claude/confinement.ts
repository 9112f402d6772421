import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isProbe } from '../../model/actions.ts';
import { pluginsOf } from '../../model/experiment.ts';
import { isShellRule, toolName } from '../../model/tools.ts';
import { homeOf } from '../../system/caller.ts';
import { isWithin, outermost, realPath, shellQuote } from '../../system/paths.ts';
import type { Env } from '../../system/process.ts';
import { privateFolders } from '../../workspace/environment.ts';
import { type PrivateTmp, privateTmp, TMP } from '../../workspace/private-tmp.ts';
import { pythonUserBase, withInstallations } from '../../workspace/toolchains.ts';
import { hiddenFrom } from '../../workspace/view.ts';
import type { TrialRequest } from '../host.ts';
import { isOlder } from '../programs.ts';
import { guardRules } from '../set-up.ts';
import { type Claude, claudeEnvironment } from './environment.ts';
import type { Policy } from './guard.ts';
import { prepareHome, standInGitConfig } from './home.ts';
import { TESTED_CLAUDE } from './program.ts';
import { sandboxSettings } from './sandbox.ts';
import { prepareSandboxShell, type SandboxShell } from './sandbox-shell.ts';
import { withStandInHome } from './stand-in-home.ts';

export interface Confinement {
  /** Starts Claude Code. */
  command: string;
  policy: Policy;
  settings: Record<string, unknown>;
  /** Further variables for Claude Code. */
  env: Env;
  /** Our deny rules. */
  deny: string[];
  /** Null where Bash is not granted, or runs unconfined. */
  sandbox: (SandboxShell & { hidden: string[]; visible: string[] }) | null;
}

/** File tools are left to the guard: a rule for one would approve it anywhere. */
const FILE_TOOLS = /^(Read|Glob|Grep|NotebookRead|Write|Edit|MultiEdit|NotebookEdit|AskUserQuestion)$/;

/** What a trial may reach: through the file tools, which the guard watches, and through Bash, which the sandbox holds. */
export async function confine(claude: Claude, request: TrialRequest, sessionEnv: Env): Promise<Confinement> {
  const { planned, action, workspace, isolation } = request;
  const { command, credentials } = claude;
  const { tmp, cache } = privateFolders(workspace.folder);
  const { rules, usual } = planned.grants;
  const packages = [request.target, ...request.others].flatMap((copy) => copy?.packages ?? []);
  const { folder, root, cwd } = workspace;
  const env = { ...claudeEnvironment(claude, folder), ...sessionEnv };
  const home = prepareHome(env, cwd, folder, [folder, root]);
  // A HOME that the user passes is meant for the trial.
  const standIn = home.throwAway || sessionEnv.HOME ? {} : withStandInHome(privateFolders(folder).home, env, folder);
  const writable = outermost([root, cwd, tmp, cache, ...home.writable]);
  const saved = isWithin(folder, home.savedOutput) ? [] : [home.savedOutput];
  const readable = [folder, ...packages, ...isolation.toolchains, ...saved];
  const sandboxed = isolation.sandbox && rules.some(isShellRule);
  const shell = sandboxed ? prepareSandboxShell(folder, cwd) : null;
  // The sandbox would leave empty files in a real home that lies below a writable folder. Nor can it hide a
  // /tmp that is itself a repository, and let it be written too.
  const mayHaveTmp = sandboxed && !isolation.hidden.includes(TMP) && (home.throwAway || !isWithin(TMP, home.path));
  const ownTmp = mayHaveTmp ? await tmpFor(claude, request, env, packages) : null;
  // What is shared with the machine's /tmp does not become writable with the trial's own.
  const shared = ownTmp?.shared.filter((path) => !writable.includes(path)) ?? [];
  const holders = shared.filter((path) => writable.some((each) => isWithin(path, each)));
  const hidden = hiddenFrom(cwd, { hidden: [...isolation.hidden, ...holders] });
  const isHidden = (path: string): boolean => hidden.some((each) => path !== each && isWithin(each, path));
  const domains = rules.flatMap((rule) => /^WebFetch\(domain:(.+)\)$/.exec(rule)?.[1] ?? []);
  // The sandbox starts helpers from Claude Code's own files.
  const program = withInstallations([command], realPath(homeOf(claude.callerEnv)));
  const visible = outermost([...readable, root, cwd, ...program].filter(isHidden));
  const version = claude.version ?? claude.installed?.version ?? TESTED_CLAUDE;
  // Older releases mount a visible folder read-only over the writable ones in it, so they are given its parts.
  const partsOf = (path: string): string[] =>
    path === folder ? [...new Set([...readdirSync(folder), 'dirs'])].map((name) => join(folder, name)) : [path];
  const sandbox = sandboxSettings({
    hidden,
    visible: isOlder(version, TESTED_CLAUDE) ? visible.flatMap(partsOf) : visible,
    writable: [...writable, ...(shell ? [shell.state] : []), ...(ownTmp ? [TMP] : [])],
    readOnly: [...home.readOnly, ...shared.filter((path) => !holders.includes(path))],
    sockets: isolation.allowSockets,
    domains: [...isolation.allowDomains, ...domains],
    hiddenVariables: Object.keys(credentials.env).filter(
      (name) => credentials.secrets.includes(credentials.env[name] ?? '') && !(name in isolation.variables),
    ),
  });
  const deny = [...action.tools.removed, ...isolation.disallowTools].filter(
    (rule) => usual || rule.includes('(') || rule.startsWith('mcp__'),
  );
  return {
    command: ownTmp?.command ?? command,
    policy: {
      ...guardRules(request),
      realPath: ownTmp?.realPath,
      home: home.path,
      // A probe may not read the plugin's copy either, which holds the skills' bodies.
      readable: isProbe(action.kind) ? [] : readable,
      writable: ownTmp ? [...writable, ownTmp.folder] : writable,
      forbidden: isolation.suitePaths,
      hidden,
      // The user's own configuration is never among the writable folders.
      readOnly: [...home.readOnly, ...home.configuration],
      anyCommand: rules.includes('Bash'),
      rules,
      isAlone: home.hasOwnConfig,
    },
    settings: {
      permissions: { allow: rules.filter((rule) => !FILE_TOOLS.test(toolName(rule))), deny },
      deniedMcpServers: action.mocks.flatMap(({ shadows }) => (shadows ? [{ serverName: shadows }] : [])),
      ...(sandboxed ? { sandbox } : {}),
    },
    env: {
      ...shellEnvironment(env, claude.callerEnv, folder, shell, !home.throwAway && !sessionEnv.GIT_CONFIG_GLOBAL),
      ...standIn,
    },
    deny,
    sandbox: shell && { ...shell, hidden, visible },
  };
}

function tmpFor(
  { command, credentials }: Claude,
  { arm, workspace, isolation }: TrialRequest,
  env: Env,
  packages: string[],
): Promise<PrivateTmp | null> {
  const settings = JSON.stringify([credentials.settings, isolation.pluginOptions]);
  return privateTmp({
    folder: workspace.folder,
    program: command,
    env,
    // Hooks are not confined, and find what is hidden from Bash.
    needed: [workspace.root, workspace.cwd, ...isolation.hidden, ...packages, settings],
    commands: pluginsOf(arm).flatMap(({ hooks, servers }) => [...hooks, ...servers].map((each) => each.command)),
  });
}

/** Claude Code runs the file that `CLAUDE_ENV_FILE` names before each Bash command, inside the sandbox. */
function shellEnvironment(
  env: Env,
  callerEnv: Env,
  folder: string,
  shell: SandboxShell | null,
  hideGitConfig: boolean,
): Env {
  const file = join(folder, 'shell.sh');
  // In the sandbox, git keeps global settings of its own, which it would otherwise begin from the user's.
  if (hideGitConfig && shell) writeFileSync(join(shell.state, 'gitconfig'), '');
  const lines = [
    // The sandbox gives Bash a temporary folder of its own, where it would not find what a hook has left.
    ...['TMPDIR', 'PYTHONUSERBASE'].map((name) => `export ${name}=${shellQuote(env[name] ?? '')}`),
    ...(hideGitConfig && shell ? ['unset GIT_CONFIG_GLOBAL'] : []),
  ];
  writeFileSync(file, [...lines, shell?.script ?? ''].join('\n'));
  return {
    ...(hideGitConfig ? { GIT_CONFIG_GLOBAL: standInGitConfig(folder) } : {}),
    CLAUDE_ENV_FILE: file,
    // A hook's `git status` would otherwise run what a repository of the trial's own making names.
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'core.fsmonitor',
    GIT_CONFIG_VALUE_0: '',
    // A hook written in Python would otherwise run what the trial has put among the home folder's packages.
    PYTHONUSERBASE: pythonUserBase(join(folder, 'hook-python'), callerEnv),
  };
}
