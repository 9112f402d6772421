import spawn from 'cross-spawn';
import { currentCaller } from './caller.ts';
import { findProgram } from './process.ts';

/** Hands a file to the user's browser, which is meant to outlive us. False if there is no way to. */
export function openInBrowser(file: string): boolean {
  const opener =
    currentCaller().env.BROWSER || { darwin: 'open', win32: 'explorer' }[process.platform as string] || 'xdg-open';
  const program = /[\\/]/.test(opener) ? opener : findProgram(opener, currentCaller().env);
  if (!program) return false;
  const child = spawn(program, [file], { ...currentCaller(), detached: true, stdio: 'ignore' }).on('error', () => {});
  child.unref();
  return child.pid !== undefined;
}
