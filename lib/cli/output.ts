import type { Terminal } from '../report/terminal-text.ts';

const PIPED_WIDTH = 80;
const WIDEST = 120;

export function terminalOf(stream: NodeJS.WriteStream): Terminal {
  const colour = stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return { width: stream.isTTY ? Math.min(WIDEST, Math.max(40, stream.columns || PIPED_WIDTH)) : PIPED_WIDTH, colour };
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Progress and errors, which never mix with a command's result. */
export function tell(text: string): void {
  process.stderr.write(`${text}\n`);
}
