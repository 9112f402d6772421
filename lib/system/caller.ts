import { AsyncLocalStorage } from 'node:async_hooks';
import { homedir } from 'node:os';
import type { Caller } from '../model/caller.ts';

const callers = new AsyncLocalStorage<Caller>();

/** Does some work, and all that it starts, in the caller's folder and environment. Other work may be going on in others. */
export function asCaller<T>(caller: Caller, work: () => T): T {
  return callers.run(caller, work);
}

/** Outside `asCaller`, the caller is this process. */
export function currentCaller(): Caller {
  return callers.getStore() ?? { cwd: process.cwd(), env: process.env };
}

/** The same object throughout one command, under which to keep what the command has learnt. */
export function currentCommand(): object {
  return callers.getStore() ?? callers;
}

export function homeOf(env: Caller['env'] = currentCaller().env): string {
  return env.HOME || env.USERPROFILE || homedir();
}
