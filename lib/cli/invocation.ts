import { AsyncLocalStorage } from 'node:async_hooks';
import type { Readable, Writable } from 'node:stream';
import type { Caller } from '../model/caller.ts';
import type { hostFor } from '../runs/hosts.ts';
import { asCaller } from '../system/caller.ts';
import { realPath } from '../system/paths.ts';

export type Output = Writable & { isTTY?: boolean; columns?: number; fd?: number };

/** All that the command line takes from the process that runs it. */
export interface Invocation extends Caller {
  stdout: Output;
  stderr: Output;
  /** Read only to ask a question. */
  stdin?: Readable & { isTTY?: boolean };
  /** Emits SIGINT, SIGTERM and SIGHUP. */
  signals?: NodeJS.EventEmitter;
  /** In place of the real hosts. */
  hostFor?: typeof hostFor;
}

const invocations = new AsyncLocalStorage<Invocation>();

export function invoke<T>(given: Invocation, work: () => T): T {
  return invocations.run(given, () => asCaller({ cwd: realPath(given.cwd), env: given.env }, work));
}

export function invocation(): Invocation {
  const current = invocations.getStore();
  if (!current) throw new Error('The command line was used outside `main`.');
  return current;
}
