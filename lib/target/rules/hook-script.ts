import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Place } from '../../model/problem.ts';
import { isExecutable } from '../../system/files.ts';
import { isFile } from '../../system/paths.ts';
import { type Code, type Fault, fault } from './table.ts';

const PLUGIN_ROOT = /^\$(?:\{CLAUDE_PLUGIN_ROOT\}|CLAUDE_PLUGIN_ROOT\b)\//;
const SHELL = /^(ba|z|da)?sh$/;
const INTERPRETER = /^((ba|z|da)?sh|python[\d.]*|node|ruby|perl|bun|deno|uv|tsx)$/;

/** Checks the script that a command begins by running. Anything that only a shell could work out is left alone. */
export function checkScript(handler: Record<string, unknown>, root: string, place: () => Place): Fault[] {
  const words = Array.isArray(handler.args)
    ? [handler.command, ...handler.args].map(String)
    : firstCommand(String(handler.command));
  const [program = '', ...rest] = words.slice(words.findIndex((word) => !/^(\w+=|exec$)/.test(word)));
  const interpreted = INTERPRETER.test(basename(program)) && !PLUGIN_ROOT.test(program);
  if (interpreted && rest.some((word) => /^-[a-z]*[cem]$/.test(word))) return [];
  const script = interpreted ? (rest.find((word) => !/^(-|run$)/.test(word)) ?? '') : program;
  const path = script.replace(PLUGIN_ROOT, '');
  if (!path || /^[/~]|[$*?`{]/.test(path)) return [];
  const file = join(root, path);
  const report = (code: Code, cause: string, fix: string): Fault[] => [
    fault(code, place(), `${cause} The hook fails every time, and does not do its work.`, fix),
  ];
  if (path === script) {
    if (!isFile(file) || !(interpreted || path.includes('/'))) return [];
    const fix = `Write "\${CLAUDE_PLUGIN_ROOT}/${path.replace(/^\.\//, '')}".`;
    return report('HOOK_SCRIPT_RELATIVE', `${path} is sought in the user's working directory, not in the plugin.`, fix);
  }
  if (!existsSync(file)) {
    // Node adds an extension by itself.
    return interpreted && existsSync(`${file}.js`)
      ? []
      : report('HOOK_SCRIPT_MISSING', `The plugin has no file ${path}.`, 'Add it, or correct the path.');
  }
  if (!interpreted && process.platform !== 'win32' && !isExecutable(file)) {
    return report(
      'HOOK_SCRIPT_NOT_EXECUTABLE',
      `${path} is not executable.`,
      `Run \`chmod +x ${path}\`, and commit that.`,
    );
  }
  const start = isFile(file) ? opening(file) : '';
  const needsLf = interpreted ? SHELL.test(basename(program)) : start.startsWith('#!');
  if (!needsLf || !/^.*\r\n/.test(start)) return [];
  return report(
    'HOOK_SCRIPT_CRLF',
    `${path} has CRLF line ends.`,
    'Save it with LF, and set `eol=lf` for it in .gitattributes.',
  );
}

/** The words before the first operator, without their quotes. */
function firstCommand(command: string): string[] {
  const tokens = command.match(/(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|<>])+|[;&|<>\n]/g) ?? [];
  const end = tokens.findIndex((token) => /^[;&|<>\n]$/.test(token));
  return tokens.slice(0, end === -1 ? undefined : end).map((word) => word.replace(/\\(.)|["']/g, '$1'));
}

function opening(file: string): string {
  try {
    const bytes = Buffer.alloc(512);
    const descriptor = openSync(file, 'r');
    const length = readSync(descriptor, bytes);
    closeSync(descriptor);
    return bytes.toString('latin1', 0, length);
  } catch {
    return '';
  }
}
