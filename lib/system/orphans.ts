import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from './attempt.ts';

/** Every process that we start has a tag in this variable, and its descendants inherit it. */
export const PROCESS_TAG_VARIABLE = 'SKILL_LAB_FAMILY';

/**
 * Ends the descendants of a process that has exited. Signalling its group is not enough: Claude Code gives each Bash
 * command a session of its own, and `nohup` or `setsid` children outlive it.
 */
export function endOrphans(tag: string): void {
  for (const pid of process.platform === 'linux' ? fromProc(tag) : fromPs(tag)) signal(pid, 'SIGKILL');
}

/** A negative id names a process group. It may have gone already. */
export function signal(pid: number, name: NodeJS.Signals): void {
  attempt(() => process.kill(pid, name));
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

function fromProc(tag: string): number[] {
  const ownStart = startTicks('self');
  // A process older than this one cannot be ours, so its environment is not read.
  const isOurs = (pid: string): boolean =>
    startTicks(pid) >= ownStart && readFileSync(`/proc/${pid}/environ`).includes(tag);
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && attempt(() => isOurs(name)))
    .map(Number);
}

function fromPs(tag: string): number[] {
  if (process.platform === 'win32') return [];
  const { stdout } = spawnSync('ps', ['-xEww', '-o', 'pid=,command='], { encoding: 'latin1', maxBuffer: 1 << 28 });
  return (stdout ?? '')
    .split('\n')
    .filter((line) => line.includes(tag))
    .map((line) => Number.parseInt(line, 10));
}
