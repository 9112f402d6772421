import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Set by the compiler, since compiled code may stand in a cache far from the install. */
declare const INSTALL_ROOT: string | undefined;

export const installRoot: string =
  typeof INSTALL_ROOT === 'string' ? INSTALL_ROOT : fileURLToPath(new URL('../..', import.meta.url));

export function ownVersion(): string {
  return (JSON.parse(readFileSync(join(installRoot, 'package.json'), 'utf8')) as { version: string }).version;
}

/** The compiled form of `<name>.entry.ts`, to be started as a process of its own. */
export function entryFile(name: string): string {
  return fileURLToPath(new URL(`${name}.mjs`, import.meta.url));
}
