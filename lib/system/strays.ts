import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** Every process that we start carries this variable, and its descendants inherit it. */
export const FAMILY_VARIABLE = 'SKILL_LAB_FAMILY';

/**
 * Ends the descendants of a process that has exited. Signalling its group is not enough: Claude Code gives each Bash
 * command a session of its own, and `nohup` or `setsid` children outlive it.
 */
export function endStrays(family: string): void {
  for (const pid of process.platform === 'linux' ? fromProc(family) : fromPs(family)) signal(pid, 'SIGKILL');
}

/** A negative id names a process group. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has already gone.
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function startTicks(pid: string): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  return Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[19]);
}

/** The processes that the last search found to be older than this one. An id is not given out again so soon. */
const elders = { pids: new Set<string>(), foundAt: 0 };
const ELDERS_KEPT_MS = 5000;

function fromProc(family: string): number[] {
  const ownStart = startTicks('self');
  const known = performance.now() - elders.foundAt < ELDERS_KEPT_MS ? elders.pids : new Set();
  Object.assign(elders, { pids: new Set(), foundAt: performance.now() });
  const isOurs = (pid: string): boolean => {
    try {
      // A process older than this one cannot be ours, so its environment is not read.
      if (known.has(pid) || startTicks(pid) < ownStart) elders.pids.add(pid);
      return !elders.pids.has(pid) && readFileSync(`/proc/${pid}/environ`).includes(family);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && isOurs(name))
    .map(Number);
}

function fromPs(family: string): number[] {
  if (process.platform === 'win32') return [];
  const { stdout } = spawnSync('ps', ['-xEww', '-o', 'pid=,command='], { encoding: 'latin1', maxBuffer: 1 << 28 });
  return (stdout ?? '')
    .split('\n')
    .filter((line) => line.includes(family))
    .map((line) => Number.parseInt(line, 10));
}
