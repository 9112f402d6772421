import { type Problem, problem, refuse } from '../../model/problem.ts';
import { type Env, missingSandboxPrograms, runProcess } from '../../system/process.ts';
import { excerpt } from '../../system/text.ts';

const WAY_ROUND = 'or pass --no-sandbox to run Bash unconfined.';

export function unavailable(cause: string, fix: string): Problem {
  return problem(
    'SANDBOX_UNAVAILABLE',
    null,
    `Bash is withheld from trials, because ${cause}.`,
    `${fix}, ${WAY_ROUND}`,
  );
}

/** What can be known without starting anything. */
export function sandboxMissing(callerEnv: Env): Problem | null {
  if (process.platform === 'darwin') return null;
  if (process.platform !== 'linux') return unavailable('Claude Code has no sandbox on this platform', 'Use WSL 2');
  const missing = missingSandboxPrograms(callerEnv);
  if (missing.length === 0) return null;
  return unavailable(`the sandbox needs ${missing.join(' and ')}`, 'Install the packages bubblewrap and socat');
}

/** Starts an empty sandbox, since an installed one may still be refused by the kernel or by an outer sandbox. */
export async function sandboxProblem(callerEnv: Env): Promise<Problem | null> {
  const missing = sandboxMissing(callerEnv);
  if (missing) return missing;
  const [command = '', ...args] =
    process.platform === 'darwin'
      ? ['/usr/bin/sandbox-exec', '-p', '(version 1)(allow default)', '/usr/bin/true']
      : 'bwrap --ro-bind / / --dev /dev --unshare-net --unshare-pid --proc /proc /bin/sh -c :'.split(' ');
  const { code, stderr } = await runProcess(command, args, { env: { PATH: callerEnv.PATH }, timeoutMs: 20_000 });
  return code === 0 ? null : cannotStart(excerpt(stderr) || `exit ${code}`, callerEnv);
}

export function cannotStart(said: string, callerEnv: Env): Problem {
  const onThisMachine =
    process.platform === 'linux'
      ? "Allow nested user namespaces on this machine (on Ubuntu, AppArmor restricts them: see Skill Lab's docs/machines.md)"
      : 'Check `/sandbox` in Claude Code';
  const fix = inOuterSandbox(callerEnv) ? "Run skill-lab outside this session's sandbox" : onThisMachine;
  return unavailable(`the sandbox cannot start (${said})`, fix);
}

/** Whether this process is itself a sandboxed command of a Claude Code session. */
export function inOuterSandbox(callerEnv: Env): boolean {
  return callerEnv.SANDBOX_RUNTIME === '1';
}

export function refuseOuterSandbox(callerEnv: Env): void {
  if (!inOuterSandbox(callerEnv)) return;
  const message = "This command runs inside a Claude Code session's sandbox, which cuts trials off from the model.";
  // `sandbox.excludedCommands` matches no command whose path is in quotes, as ours is in every skill.
  const fix = 'Run the same command in a terminal.';
  refuse('OUTER_SANDBOX', null, message, fix);
}

export interface SandboxRules {
  hidden: string[];
  /** Folders below a hidden one that stay visible. */
  visible: string[];
  writable: string[];
  /** Paths below a writable folder that are not. */
  readOnly: string[];
  domains: string[];
  sockets: boolean;
  hiddenVariables: string[];
}

export function sandboxSettings(rules: SandboxRules): Record<string, unknown> {
  return {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    autoAllowBashIfSandboxed: false,
    filesystem: {
      denyRead: rules.hidden,
      allowRead: rules.visible,
      allowWrite: rules.writable,
      denyWrite: rules.readOnly,
    },
    // On Linux each command has a loopback of its own. On macOS it shares the machine's, with every server on it.
    network: { allowedDomains: rules.domains, allowAllUnixSockets: rules.sockets, allowLocalBinding: rules.sockets },
    credentials: { envVars: rules.hiddenVariables.map((name) => ({ name, mode: 'deny' })) },
  };
}
