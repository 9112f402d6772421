// Codex has no tools for reading, listing or searching: it uses its shell. Its own account of a command is missing
// where the sandbox refused any of it, and gives up at `cat a b`, so the command is read here.

import { posix } from 'node:path';
import { QUOTED, simpleCommands } from '../../system/shell.ts';

/** What a part of a command does, by the name of Claude Code's tool for it. Paths are absolute. */
export type Look =
  | { tool: 'Read'; path: string }
  | { tool: 'Glob' | 'Grep'; path: string; pattern: string }
  /** It measures or tests a file and shows none of it, for which there is no tool. */
  | { tool: null; path: string };

export interface Reading {
  looks: Look[];
  /** Whether any part of it does more than look. */
  doesMore: boolean;
}

const SUBSTITUTION = /\$\(|`/;
/** These only shape or frame what the others print. */
const FRAMING = ['pwd', 'echo', 'printf', 'true', 'cut', 'tr'];
const MEASURES = ['wc', 'test', '[', 'stat', 'realpath', 'readlink'];
const KEYWORD = /^(if|then|elif|else|fi|[!{}])$/;
const SHELL = /^(\S*\/)?(ba|z|da)?sh -l?c$/;
const READERS = ['cat', 'head', 'tail', 'nl', 'less', 'more'];
const TAKES_VALUE = /^(-[ABCgmt]|--(glob|type|include|exclude|max-count|context))$/;
/** Programs that only pick lines, by number or by pattern. */
const PICKS_LINES = new Map([
  ['sed', /^([\d$,;pq ]|\/[^/\\]*\/)+$/],
  ['awk', /^[NR\d<>=&|, ]*(\{ *print *\})?$/],
]);

/** The simple commands, each as its words. Null stands for one with a redirection, a substitution or other syntax. */
function split(command: string): (string[] | null)[] {
  const isPlain = (word: string): boolean =>
    !/[()]/.test(word.replace(QUOTED, '')) && !SUBSTITUTION.test(word.replace(QUOTED, '$2').replace(/\\./gs, ''));
  const unquoted = (word: string): string =>
    word.replace(QUOTED, (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\(["\\$`])/g, '$1'));
  return simpleCommands(command).map(({ words, hasMore, next }) =>
    !hasMore && next !== '&' && words.every(isPlain) ? words.map(unquoted) : null,
  );
}

/** Null if the program may do more than look. */
function looksOf([program = '', ...args]: string[], cwd: string): Look[] | null {
  const name = posix.basename(program);
  const plain = args.filter((each, index) => !each.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? ''));
  const at = (path = '.'): string => posix.resolve(cwd, path);
  const reads = (paths: string[]): Look[] => paths.map((path) => ({ tool: 'Read', path: at(path) }));
  const option = (flags: RegExp): string | undefined => args[args.findIndex((each) => flags.test(each)) + 1 || -1];
  if (FRAMING.includes(name) || (args.every((each) => /^-[a-np-z]+$/.test(each)) && ['sort', 'uniq'].includes(name)))
    return [];
  if (READERS.includes(name)) return reads(plain.filter((each) => !/^\+?\d+$/.test(each)));
  if (MEASURES.includes(name))
    return plain.filter((each) => each !== ']').map((path) => ({ tool: null, path: at(path) }));
  if (PICKS_LINES.get(name)?.test(plain[0] ?? '') && args.every((each) => /^(?!-)|^-(n|e|ne)$/.test(each)))
    return args.filter((each) => /^-n?e$/.test(each)).length > 1 ? null : reads(plain.slice(1));
  const lists = name === 'ls' || name === 'tree' || (name === 'rg' && args.includes('--files'));
  if (lists) return [{ tool: 'Glob', path: at(plain[0]), pattern: option(/^(-g|--glob)$/) ?? '*' }];
  if (name === 'find' && !args.some((each) => /^-(exec|ok|delete|fprint|fls)/.test(each)))
    return [{ tool: 'Glob', path: at(args[0]?.startsWith('-') ? '.' : args[0]), pattern: option(/^-i?name$/) ?? '*' }];
  if (name === 'rg' || name === 'grep') return [{ tool: 'Grep', path: at(plain[1]), pattern: plain[0] ?? '' }];
  return null;
}

export function readCommand(command: string, start: string): Reading {
  const reading: Reading = { looks: [], doesMore: false };
  let cwd = start;
  for (const words of split(command)) {
    while (KEYWORD.test(words?.[0] ?? '')) words?.shift();
    if (words?.length === 0) continue;
    if (words?.length === 3 && SHELL.test(`${words[0]} ${words[1]}`)) {
      const inner = readCommand(words[2] ?? '', cwd);
      reading.looks.push(...inner.looks);
      reading.doesMore ||= inner.doesMore;
      continue;
    }
    if (words?.[0] === 'cd') cwd = posix.resolve(cwd, words[1] ?? '.');
    const looks = words?.[0] === 'cd' ? [] : words && looksOf(words, cwd);
    if (looks) reading.looks.push(...looks);
    else reading.doesMore = true;
  }
  return reading;
}
