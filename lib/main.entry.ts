import { setMaxListeners } from 'node:events';
import { EXIT } from './cli/exit-code.ts';
import { main as runCommandLine } from './main.ts';

/** A result that could not be written is an error. The run goes on, since its trials are stored all the same. */
function watchOutput(): void {
  // Progress is no part of the result.
  process.stderr.on('error', () => {});
  let failure: Error | undefined;
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe early.
    if (!['EPIPE', 'EOF', 'ERR_STREAM_DESTROYED'].includes(error.code ?? '')) failure ??= error;
  });
  process.on('exit', () => {
    if (!failure) return;
    process.stderr.write(`error: The output could not be written: ${failure.message}.\n`);
    process.exitCode = EXIT.unmeasured;
  });
}

/** The command line, as a whole process. */
export async function main(args: string[]): Promise<void> {
  watchOutput();
  // It ends before optimised code repays the work of compiling it, which is a fifth of its CPU time.
  if (args[0] === 'validate') (await import('node:v8')).setFlagsFromString('--no-opt');
  // Every process in flight listens for the interruption.
  setMaxListeners(0);
  process.exitCode = await runCommandLine(args, {
    cwd: process.cwd(),
    env: process.env,
    stdout: process.stdout,
    stderr: process.stderr,
    // Opening it has a cost, and few commands read it.
    get stdin() {
      return process.stdin;
    },
    signals: process,
  });
}
