// A command grader runs what a model wrote, so it is confined as the trial's shell was. The sandbox is the one that
// Claude Code has built in, started as a program of its own, so a stored trial of any host is graded without that host.

import { once } from 'node:events';
import { lstatSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { sandboxRefusals } from '../hosts/refusals.ts';
import type { Case } from '../model/case.ts';
import { type Problem, problem } from '../model/problem.ts';
import type { Restriction } from '../model/reason.ts';
import { homeOf } from '../system/caller.ts';
import { readStart } from '../system/files.ts';
import { installRoot } from '../system/install.ts';
import { ancestors, isDirectory, isWithin, outermost, realPath, statOf } from '../system/paths.ts';
import {
  type Env,
  missingSandboxPrograms,
  type ProcessOptions,
  type ProcessResult,
  runProcess,
} from '../system/process.ts';
import { excerpt } from '../system/text.ts';
import type { Evidence, GradeContext } from './evidence.ts';

const MOST_BYTES = 16 * 1024 * 1024;
/** The runtime logs on stderr, and exits with 0 after some signals, so the command's own stderr and code go to files. */
const SCRIPT = 'cd "$1" && { bash -c "$2" 2>"$3/stderr"; echo $? >"$3/code"; }';
const REFUSED_HOST = /No matching config rule, denying: (\S+):\d+$/gm;
const LOCAL_PORT = /(?:\bport |(?:localhost|127\.0\.0\.1|::1\]?):)(\d{2,5})\b/g;
/** The exit code of a command that ended its own shell too, as `kill 0` does. */
const KILLED = '143';

export interface SandboxedResult extends ProcessResult {
  /** What it was refused that the author did not mean it to be. */
  refused?: Restriction[];
}

/** What a suite's own scripts may need: the suites, the plugin that holds them, and the packages installed around both. */
function besideCase({ file, target }: Case, suitePaths: string[]): string[] {
  // The rest of a `.claude` folder may be the user's own settings and login.
  const plugin = target?.kind === 'project' ? [join(target.root, 'skills')] : target ? [target.root] : [];
  const packages = ancestors(dirname(file)).map((folder) => join(folder, 'node_modules'));
  return [dirname(file), ...plugin, ...suitePaths, ...packages].filter(statOf).map(realPath);
}

/** Says before anything is paid for that the cases' command graders could not run. */
export function graderSandboxMissing(cases: Case[], callerEnv: Env): Problem[] {
  const needed = cases.some(({ graders }) => graders.some(({ type }) => type === 'command'));
  if (!needed || missingSandboxPrograms(callerEnv).length === 0) return [];
  const message = 'Command graders run in a sandbox, and there is none, so their cases will get no verdict.';
  return [problem('GRADER_SANDBOX_UNAVAILABLE', null, message, 'Install bubblewrap and socat, or pass --no-sandbox.')];
}

/** The command could have left a link or a pipe in the file's place. */
function readOwn(file: string): string | null {
  return lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readStart(file, MOST_BYTES).toString() : null;
}

/** It may write only in `folder`. Throws if the sandbox does not start. */
export async function runSandboxed(
  run: string,
  options: ProcessOptions & { cwd: string; input: string },
  folder: string,
  evidence: Evidence,
  { isolation, callerEnv }: GradeContext,
): Promise<SandboxedResult> {
  const cli = createRequire(join(installRoot, 'package.json')).resolve('@anthropic-ai/sandbox-runtime/dist/cli.js');
  const [store, home] = [dirname(evidence.pool.root), realPath(homeOf(callerEnv))];
  const own = besideCase(evidence.case, isolation.suitePaths).filter((path) => path !== store && !isWithin(path, home));
  const visible = outermost([...own, ...isolation.toolchains, dirname(dirname(cli))]);
  const around = outermost([...isolation.hidden, dirname(folder)]);
  const hidden = around.filter((path) => !own.some((each) => isWithin(each, path)));
  const closed = [store, ...own.map((path) => join(path, '.git'))].filter(isDirectory);
  const settings = {
    filesystem: { denyRead: [...hidden, ...closed], allowRead: visible, allowWrite: [folder], denyWrite: [] },
    network: {
      allowedDomains: isolation.allowDomains,
      deniedDomains: [],
      // On Linux each command has a loopback of its own. On macOS this opens the machine's.
      allowLocalBinding: isolation.allowSockets,
      allowAllUnixSockets: isolation.allowSockets,
    },
    // It would search its own working folder for files to guard, and that is not the workspace.
    ripgrep: { command: 'true' },
  };
  const file = join(folder, 'sandbox.json');
  writeFileSync(file, JSON.stringify(settings));
  const proxies = Object.entries(callerEnv).filter(([name]) => /^(HTTPS?|NO)_PROXY$/i.test(name));
  const args = [cli, '--debug', '--settings', file, '--', 'bash', '-c', SCRIPT, 'bash', options.cwd, run, folder];
  const env = { ...Object.fromEntries(proxies), ...options.env, CLAUDE_CODE_TMPDIR: options.env.TMPDIR };
  const { stderr: log, ...exit } = await runProcess(process.execPath, args, { ...options, env, cwd: dirname(cli) });

  const stderr = readOwn(join(folder, 'stderr'));
  if (stderr === null) {
    if (exit.cause) return { ...exit, stderr: '' };
    const said = excerpt(
      log
        .trim()
        .split('\n')
        .findLast((line) => !line.startsWith('[Sandbox')) ?? '',
      200,
    );
    throw new Error(
      `The sandbox could not start the command (${said}). Run \`skill-lab doctor\`, or pass --no-sandbox.`,
    );
  }
  const code = Number.parseInt(readOwn(join(folder, 'code')) || KILLED, 10);
  const hosts = [...new Set([...log.matchAll(REFUSED_HOST)].map(([, host = '']) => host))];
  const view = { cwd: options.cwd, hidden, visible: [...visible, folder] };
  const output = `Exit code ${code}\n${exit.stdout}\n${stderr}`;
  const refused = sandboxRefusals(run, output, hosts, view).map(async ({ kind, detail }): Promise<Restriction | []> => {
    if (kind === 'host') return isolation.offline ? [] : { kind: 'domain-denied', domain: detail };
    if (kind === 'network') return isolation.offline ? [] : { kind: 'network-denied' };
    if (kind === 'socket') return isolation.allowSockets ? [] : { kind: 'socket-denied' };
    if (kind === 'local-server')
      return (await namesBusyPort(`${run}\n${output}`)) ? { kind: 'local-server-denied' } : [];
    // No name is guarded in a copy that is thrown away.
    return kind === 'guarded-file' && isWithin(folder, resolve(options.cwd, detail))
      ? []
      : { kind: 'file-denied', path: detail };
  });
  return { ...exit, code, stderr, refused: (await Promise.all(refused)).flat() };
}

/** Tells a server on the machine, which the sandbox cuts off, from one of the trial's making that did not start. */
async function namesBusyPort(text: string): Promise<boolean> {
  for (const port of new Set([...text.matchAll(LOCAL_PORT)].map(([, digits]) => Number(digits) % 2 ** 16))) {
    const server = createServer().listen(port, '127.0.0.1');
    const error = await once(server, 'listening').then(
      () => void server.close(),
      (thrown) => thrown,
    );
    if (error?.code === 'EADDRINUSE') return true;
  }
  return false;
}
