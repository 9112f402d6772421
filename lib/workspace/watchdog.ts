import { entryFile } from '../system/install.ts';
import { PROCESS_TAG_VARIABLE } from '../system/orphans.ts';
import { startProcess } from '../system/process.ts';
import type { Scratch } from './scratch.ts';

/** A shell waits at no cost. If its input ends with no line, this process has been killed, and only then does Node start. */
const SCRIPT = 'read -r line || exec "$0" "$1" "$2"';

/**
 * Sees to it that a run which is killed outright leaves no Claude Code spending money, and no temporary files.
 * Gives the function that calls the watch off.
 */
export function watchOver(scratch: Scratch): () => Promise<void> {
  if (process.platform === 'win32') return async () => {};
  const args = ['-c', SCRIPT, process.execPath, entryFile('reaper'), scratch.root];
  const watchdog = startProcess('/bin/sh', args, { cwd: '/', env: { PATH: process.env.PATH }, timeoutMs: Infinity });
  watchdog.stdout.resume();
  // Every process started from here on inherits the tag.
  const tags = (): string[] => process.env[PROCESS_TAG_VARIABLE]?.split(',').filter(Boolean) ?? [];
  process.env[PROCESS_TAG_VARIABLE] = [...tags(), scratch.processTag].join(',');
  return async () => {
    process.env[PROCESS_TAG_VARIABLE] = tags()
      .filter((tag) => tag !== scratch.processTag)
      .join(',');
    watchdog.write('\n');
    await watchdog.exited;
  };
}
