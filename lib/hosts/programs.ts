// Finding a host's program, and telling which release it is.
import { basename } from 'node:path';
import { absolute, isFile, realPath } from '../system/paths.ts';
import { type Env, findProgram, type ProcessResult, runProcess } from '../system/process.ts';
import { plainEnvironment } from '../workspace/environment.ts';

/** A flag gives a path, or a name on PATH. */
export function programNamed(flag: string, env: Env): string | undefined {
  return isFile(flag) ? absolute(flag) : findProgram(flag, env);
}

/**
 * An update moves the link on PATH, so this gives the file behind it, if that has one of the program's `ownNames`.
 * A version manager's shim must keep the name of its link.
 */
export function behindLink(found: string | undefined, ownNames: RegExp): string | undefined {
  return found && ownNames.test(basename(realPath(found))) ? realPath(found) : found;
}

export function askVersion(command: string, callerEnv: Env, folder: string): Promise<ProcessResult> {
  return runProcess(command, ['--version'], {
    cwd: folder,
    env: plainEnvironment(callerEnv, folder),
    timeoutMs: 60_000,
  });
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}
