import { rmSync, statfsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isSystemError } from '../model/problem.ts';
import { copyFile, readStart, shareFile } from './files.ts';
import { type Env, runProcess } from './process.ts';

/** How ELF, 64-bit Mach-O and universal Mach-O files begin. */
const NATIVE = ['7f454c46', 'cffaedfe', 'cafebabe'];
/** A copy may take this share of the room that is left, since the trials need the rest. */
const LARGEST_SHARE = 0.5;

export interface Holding {
  /** An empty folder that lasts as long as the program is needed. */
  folder: string;
  /** For a trial start with `--version`. */
  env: Env;
  /** Whether an update may write into the file itself. A package manager makes a new one, so a hard link is enough. */
  mayBeOverwritten: boolean;
}

/**
 * Gives a path at which a native program stays as it is, whatever becomes of the original. Its signature is part of
 * the file, and comes along. The original's path is given back for a script, which may need its neighbours, and
 * wherever the program does not start from `folder`, as on a `noexec` disk.
 */
export async function holdProgram(program: string, { folder, env, mayBeOverwritten }: Holding): Promise<string> {
  const held = join(folder, basename(program));
  try {
    if (!NATIVE.includes(readStart(program, 4).toString('hex'))) return program;
    const { bavail, bsize } = statfsSync(folder);
    if (statSync(program).size > bavail * bsize * LARGEST_SHARE) return program;
    (mayBeOverwritten ? copyFile : shareFile)(program, held);
    const { code } = await runProcess(held, ['--version'], { cwd: folder, env, timeoutMs: 60_000 });
    if (code === 0) return held;
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
  rmSync(held, { force: true });
  return program;
}
