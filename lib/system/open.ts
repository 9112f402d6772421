import spawn from 'cross-spawn';
import { findProgram } from './process.ts';

/** Hands a file to the user's browser, which is meant to outlive us. False if there is no way to. */
export function openInBrowser(file: string): boolean {
  const opener = process.env.BROWSER || { darwin: 'open', win32: 'explorer' }[process.platform as string] || 'xdg-open';
  const program = /[\\/]/.test(opener) ? opener : findProgram(opener, process.env);
  if (!program) return false;
  const child = spawn(program, [file], { detached: true, stdio: 'ignore' }).on('error', () => {});
  child.unref();
  return child.pid !== undefined;
}
