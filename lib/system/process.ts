import { randomUUID } from 'node:crypto';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import { currentCaller } from './caller.ts';
import { isExecutable } from './files.ts';
import { endOrphans, PROCESS_TAG_VARIABLE, signal } from './orphans.ts';
import { fromCwd, isFile } from './paths.ts';
import { behindShim } from './shim.ts';

export type Env = Record<string, string | undefined>;

export interface ProcessOptions {
  cwd?: string;
  /** The whole environment: nothing is inherited. */
  env: Env;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Exit {
  /** 128 plus the signal's number if a signal ended it; null if it never started. */
  code: number | null;
  /** The first reason for which we ended it, or that it did not start. */
  cause: 'timeout' | 'aborted' | 'stopped' | 'unstarted' | null;
  stderr: string;
}

export interface Child {
  stdout: Readable;
  write(text: string): void;
  closeInput(): void;
  stop(): void;
  /** Ends it after an error in reading its output. The error is thrown again, unless it never started. */
  abandon(error: unknown): Promise<Exit>;
  /** Settles once it and all its descendants have gone. Never rejects. */
  exited: Promise<Exit>;
}

const MAX_CAPTURE_BYTES = 16 * 1024 * 1024;
const GRACE_MS = 1500;

export function startProcess(command: string, args: string[], options: ProcessOptions): Child {
  // A process started by one of our own trials keeps that trial's tag too.
  const tag = randomUUID();
  const tags = [options.env[PROCESS_TAG_VARIABLE] ?? currentCaller().env[PROCESS_TAG_VARIABLE], tag]
    .filter(Boolean)
    .join(',');
  const detached = process.platform !== 'win32';
  const [program, ...first] = behindShim(command);
  const child = spawn(program, [...first, ...args], {
    cwd: options.cwd ?? currentCaller().cwd,
    env: { ...options.env, [PROCESS_TAG_VARIABLE]: tags },
    detached,
  });
  const { stdin, stdout, stderr } = child;
  if (!stdin || !stdout || !stderr) throw new Error(`Could not start ${command}: no pipes are left.`);
  const errorText = capture(stderr);
  const timers: NodeJS.Timeout[] = [];
  let cause: Exit['cause'] = null;
  let gone = false;

  const send = (name: NodeJS.Signals): void => {
    if (child.pid !== undefined) signal(detached ? -child.pid : child.pid, name);
  };
  // SIGINT first, because only then does Claude Code report what the trial has cost.
  const end = (why: Exit['cause']): void => {
    if (cause !== null || gone) return;
    cause = why;
    send('SIGINT');
    stdin.end();
    timers.push(setTimeout(send, GRACE_MS, 'SIGTERM'), setTimeout(send, 2 * GRACE_MS, 'SIGKILL'));
  };
  const abort = (): void => end('aborted');
  timers.push(setTimeout(end, Math.min(options.timeoutMs, 2 ** 31 - 1), 'timeout'));
  options.signal?.addEventListener('abort', abort);
  if (options.signal?.aborted) abort();
  // A process may exit without reading its input.
  stdin.on('error', () => {});

  const exited = new Promise<Exit>((resolve) => {
    const settle = (exit: Exit): void => {
      gone = true;
      for (const timer of timers) clearTimeout(timer);
      options.signal?.removeEventListener('abort', abort);
      resolve(exit);
    };
    child.on('error', (error) => settle({ code: null, cause: 'unstarted', stderr: error.message }));
    child.on('exit', () => {
      gone = true;
      send('SIGKILL');
      endOrphans(tag);
      // A descendant that we could not find may hold the pipes open.
      const release = (): void => {
        for (const stream of [stdout, stderr]) stream.push(null);
        for (const stream of [stdout, stderr]) setImmediate(() => stream.destroy());
      };
      timers.push(setTimeout(release, 4 * GRACE_MS));
    });
    child.on('close', (code, name) =>
      settle({ code: code ?? 128 + (name ? constants.signals[name] : 0), cause, stderr: errorText() }),
    );
  });

  return {
    stdout,
    write: (text) => void (stdin.writable && stdin.write(text)),
    closeInput: () => void stdin.end(),
    stop: () => end('stopped'),
    async abandon(error) {
      end('stopped');
      stdout.resume();
      if ((await exited).cause !== 'unstarted') throw error;
      return exited;
    },
    exited,
  };
}

export interface ProcessResult extends Exit {
  stdout: string;
}

export async function runProcess(
  command: string,
  args: string[],
  options: ProcessOptions & { input?: string },
): Promise<ProcessResult> {
  const child = startProcess(command, args, options);
  const output = capture(child.stdout);
  if (options.input) child.write(options.input);
  child.closeInput();
  return { ...(await child.exited), stdout: output() };
}

function capture(stream: Readable): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    if (size < MAX_CAPTURE_BYTES) chunks.push(chunk);
    size += chunk.length;
  });
  return () => Buffer.concat(chunks).toString() + (size > MAX_CAPTURE_BYTES ? '\n[cut at 16 MB]' : '');
}

export function findProgram(name: string, env: Env): string | undefined {
  const windows = process.platform === 'win32';
  const endings = windows ? ['.exe', '.cmd', '.bat'] : [''];
  return (env.PATH ?? env.Path ?? '')
    .split(delimiter)
    .filter(Boolean)
    .flatMap((folder) => endings.map((ending) => fromCwd(join(folder, name + ending))))
    .find((file) => isFile(file) && (windows || isExecutable(file)));
}

/** The programs that a sandbox needs on Linux, and that are not installed. */
export function missingSandboxPrograms(env: Env): string[] {
  return process.platform === 'linux' ? ['bwrap', 'socat'].filter((name) => !findProgram(name, env)) : [];
}
