import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile } from '../../system/paths.ts';
import { excerpt } from '../../system/text.ts';

/** Claude Code's debug log. Its stream says only that a server failed, and this has what the server printed. */
export function serverLogIn(folder: string): string {
  return join(folder, 'debug.log');
}

/** The first error that was logged of a server, without the frames of a stack trace; empty if there is none. */
export function serverError(folder: string, server: string): string {
  const log = isFile(serverLogIn(folder)) ? readFileSync(serverLogIn(folder), 'utf8') : '';
  const heading = `MCP server "${server}"`;
  // An entry of several lines is written as a JSON string.
  const entry = [...log.matchAll(/^\S+ \[ERROR\] (?:("(?:[^"\\\n]|\\.)*")|(.*))$/gm)]
    .map(([, quoted, plain = '']): string => (quoted ? JSON.parse(quoted) : plain))
    .find((text) => text.startsWith(heading));
  // Of a program that was not found, the log gives the transport in place of the name.
  const lines = (entry ?? '')
    .slice(heading.length)
    .replace(/Server stderr:|: "stdio"$/, '')
    .split('\n');
  const said = lines
    .filter((line) => !/^\s+(at |File ")/.test(line))
    .join(' ')
    .trim();
  // A program's last words are its error.
  return excerpt(said.length > 500 ? `…${said.slice(-499)}` : said, 500);
}
