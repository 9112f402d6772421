import { entryFile } from '../system/install.ts';
import { PROCESS_TAG_VARIABLE } from '../system/orphans.ts';
import { type Env, startProcess } from '../system/process.ts';
import type { Scratch } from './scratch.ts';

/** A shell waits at no cost. If its input ends with no line, this process has been killed, and only then does Node start. */
const SCRIPT = 'read -r line || exec "$0" "$1" "$2"';

export interface Watchdog {
  /** The caller's variables, with the tag by which the watchdog knows the run's processes. */
  env: Env;
  dismiss(): Promise<void>;
}

/** Sees to it that a run which is killed outright leaves no host spending money, and no temporary files. */
export function watchOver(scratch: Scratch, callerEnv: Env): Watchdog {
  if (process.platform === 'win32') return { env: callerEnv, dismiss: async () => {} };
  const args = ['-c', SCRIPT, process.execPath, entryFile('reaper'), scratch.root];
  const watchdog = startProcess('/bin/sh', args, { cwd: '/', env: { PATH: callerEnv.PATH }, timeoutMs: Infinity });
  watchdog.stdout.resume();
  const tags = [callerEnv[PROCESS_TAG_VARIABLE], scratch.processTag].filter(Boolean).join(',');
  return {
    env: { ...callerEnv, [PROCESS_TAG_VARIABLE]: tags },
    async dismiss() {
      watchdog.write('\n');
      await watchdog.exited;
    },
  };
}
