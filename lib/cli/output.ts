import { writeFileSync } from 'node:fs';
import type { Terminal } from '../report/terminal-text.ts';
import { fileBehind } from '../system/paths.ts';

const PIPED_WIDTH = 80;
const WIDEST = 120;

export function terminalOf(stream: NodeJS.WriteStream): Terminal {
  const colour = stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return { width: stream.isTTY ? Math.min(WIDEST, Math.max(40, stream.columns || PIPED_WIDTH)) : PIPED_WIDTH, colour };
}

/** A result that could not be written is an error. The run goes on, since its trials are stored all the same. */
export function watchOutput(exitCode: number): void {
  // Progress is no part of the result.
  process.stderr.on('error', () => {});
  let failure: Error | undefined;
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe early.
    if (!['EPIPE', 'EOF', 'ERR_STREAM_DESTROYED'].includes(error.code ?? '')) failure ??= error;
  });
  process.on('exit', () => {
    if (!failure) return;
    tell(`error: The output could not be written: ${failure.message}.`);
    process.exitCode = exitCode;
  });
}

export function print(text: string): void {
  const { stdout } = process;
  if (!fileBehind(1)) return void stdout.write(`${text}\n`);
  // Node's own stream for a file takes a short write, as on a disk that fills up, for a whole one.
  try {
    writeFileSync(stdout.fd, `${text}\n`);
  } catch (error) {
    stdout.emit('error', error);
  }
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Progress and errors, which never mix with a command's result. */
export function tell(text: string): void {
  process.stderr.write(`${text}\n`);
}
