import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFile } from './paths.ts';

/** The last line of an npm shim names its program from the shim's own folder, and passes on the arguments. */
const SHIM_TARGET = /"%(?:dp0%|~dp0)\\?([^"]+)"\s+%\*/;

/**
 * The command and first arguments that start a program. On Windows npm installs a `.cmd` file in front of each, and
 * cmd.exe cuts an argument at a line break or a quote, and the whole line at 8,191 characters.
 */
export function behindShim(command: string): [command: string, ...args: string[]] {
  if (!/\.cmd$/i.test(command) || !isFile(command)) return [command];
  const shim = readFileSync(command, 'utf8');
  const target = join(dirname(command), ...(SHIM_TARGET.exec(shim)?.[1] ?? '').split('\\'));
  if (!isFile(target)) return [command];
  if (/\.exe$/i.test(target)) return [target];
  return /\bnode\.exe\b/.test(shim) ? [process.execPath, target] : [command];
}
