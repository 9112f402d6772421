import { holdProgram } from '../../system/hold-program.ts';
import { realPath } from '../../system/paths.ts';
import type { Env } from '../../system/process.ts';
import { plainEnvironment } from '../../workspace/environment.ts';
import type { Claude } from './environment.ts';
import { installedVersion } from './installed-version.ts';

/** The native installer keeps each release in a file of its own, which no update touches. */
const KEPT_RELEASE = /\/claude\/versions\/\d+\.\d+\.\d+$/;

export type Program = Pick<Claude, 'command' | 'installed'>;

/** Claude Code for the length of a run. An update by npm or Homebrew removes the file that the run began with. */
export async function holdClaude(path: string, callerEnv: Env, newFolder: () => string): Promise<Program> {
  const installed = { path, version: installedVersion(path, callerEnv) };
  // A link that is still one by now leads to a version manager's shim, which chooses the release each time.
  if (KEPT_RELEASE.test(path) || realPath(path) !== path) return { command: path, installed };
  const folder = newFolder();
  const env = plainEnvironment(callerEnv, folder);
  return { command: await holdProgram(path, { folder, env, mayBeOverwritten: !installed.version }), installed };
}
