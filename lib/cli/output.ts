import { writeFileSync } from 'node:fs';
import type { Terminal } from '../report/terminal-text.ts';
import { fileBehind } from '../system/paths.ts';
import { redacted } from '../system/redaction.ts';
import { currentRedactor } from '../system/redactor.ts';
import { invocation } from './invocation.ts';

const PIPED_WIDTH = 80;
const WIDEST = 120;

export function terminalOf(name: 'stdout' | 'stderr'): Terminal {
  const { [name]: stream, env } = invocation();
  const colour = stream.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
  return { width: stream.isTTY ? Math.min(WIDEST, Math.max(40, stream.columns || PIPED_WIDTH)) : PIPED_WIDTH, colour };
}

/** Where Commander's own help and messages go. */
export const COMMANDER_OUTPUT = {
  writeOut: (text: string) => print(text.replace(/\n$/, '')),
  writeErr: (text: string) => tell(text.replace(/\n$/, '')),
  getOutHelpWidth: () => terminalOf('stdout').width,
  getErrHelpWidth: () => terminalOf('stderr').width,
};

export function print(text: string): void {
  write(currentRedactor().tokens(text));
}

function write(text: string): void {
  const { stdout } = invocation();
  if (stdout.fd === undefined || !fileBehind(stdout.fd)) return void stdout.write(`${text}\n`);
  // Node's own stream for a file takes a short write, as on a disk that fills up, for a whole one.
  try {
    writeFileSync(stdout.fd, `${text}\n`);
  } catch (error) {
    stdout.emit('error', error);
  }
}

export function printJson(value: unknown): void {
  write(JSON.stringify(redacted(value), null, 2));
}

/** Progress and errors, which never mix with a command's result. */
export function tell(text: string): void {
  invocation().stderr.write(`${currentRedactor().message(text)}\n`);
}
