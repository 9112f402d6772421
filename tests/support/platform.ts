import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from './project.ts';

const onWindows = process.platform === 'win32';

function makesLinks() {
  const folder = temporaryFolder();
  try {
    symlinkSync(folder, join(folder, 'link'));
  } catch {
    return false;
  }
  return existsSync(join(folder, 'link'));
}

/** The options of a quick test that runs a suite's shell script. On Windows that takes WSL, as trials do. */
export const NEEDS_SHELL = { skip: onWindows && 'Windows has no shell for a suite' };

export const NEEDS_LINKS = {
  skip: onWindows && !makesLinks() && 'Windows makes symbolic links only for an administrator or in developer mode',
};

/** A command that leaves a process in a session of its own, as `setsid` does on Linux, and notes its id. */
export function leavingDaemon(pidFile) {
  const start = `spawn(process.execPath, ['-e', 'setTimeout(() => {}, 3e5)'], { detached: true, stdio: 'ignore' })`;
  return `node -e "const child = child_process.${start}; child.unref(); fs.writeFileSync('${pidFile}', String(child.pid))"`;
}
