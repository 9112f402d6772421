import { createContext, Script } from 'node:vm';

export const REGEX_LIMIT_MS = 1000;

let context: Record<string, unknown> | undefined;
let script: Script | undefined;

/** Runs work that uses a user's regular expression, and throws if it has not finished within the limit. */
export function withinRegexLimit<T>(work: () => T): T {
  context ??= createContext({});
  script ??= new Script('work()');
  context.work = work;
  try {
    return script.runInContext(context, { timeout: REGEX_LIMIT_MS }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error('The regular expression took more than 1 s. Remove nested repetition such as (a+)+.');
  } finally {
    context.work = undefined;
  }
}
