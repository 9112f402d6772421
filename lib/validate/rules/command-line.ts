import { basename } from 'node:path';
import { QUOTED, shellTokens, simpleCommands } from '../../system/shell.ts';

/** A script that a hook or a server starts. */
export interface Launch {
  /** Without its quotes. A variable that no shell would expand keeps a backslash before its `$`. */
  script: string;
  /** The program that is given the script; null if the script is run itself. */
  interpreter: string | null;
}

const INTERPRETER = /^((ba|z|da)?sh|python[\d.]*|node|ruby|perl|bun|deno|uv|tsx)$/;
/** Commands after which the next one runs whatever the user's machine holds. */
const ALWAYS_CONTINUES = /^(cd|cat|echo|printf|export)$/;

const GIVES_UP = /^(true|:|exit|echo|printf)$/;

/** What some words start, as far as can be told without running them. */
export function launchOf(words: string[]): Launch | null {
  const [program = '', ...rest] = words.slice(words.findIndex((word) => !/^(\w+=|exec$)/.test(word)));
  if (!INTERPRETER.test(basename(program)) || program.includes('$')) return { script: program, interpreter: null };
  if (rest.some((word) => /^(-[a-z]*[cem]|--eval|--directory|--cwd)$/.test(word))) return null;
  const script = rest.find((word) => !/^(-|run$)/.test(word));
  return script ? { script, interpreter: basename(program) } : null;
}

/** The scripts that a shell command is sure to reach. It stops at anything that only a shell could work out. */
export function launchesOf(command: string): Launch[] {
  const launches: Launch[] = [];
  let hasMoved = false;
  const commands = simpleCommands(command).flatMap(({ words, next }) =>
    words.length > 0 ? { words: words.map(unquoted), next } : [],
  );
  for (const [index, { words, next }] of commands.entries()) {
    // A real fallback may be the command that does the work.
    if (next === '||' && !GIVES_UP.test(commands[index + 1]?.words[0] ?? '')) break;
    const launch = launchOf(words);
    if (launch && !(hasMoved && !launch.script.includes('$'))) launches.push(launch);
    hasMoved ||= words[0] === 'cd';
    const isHarmless = ALWAYS_CONTINUES.test(words[0] ?? '') || words.every((word) => /^\w+=/.test(word));
    if (next === '||' || !(next === '|' || isHarmless)) break;
  }
  return launches;
}

function unquoted(word: string): string {
  return word.replace(
    QUOTED,
    (_, single?: string, double?: string, escaped?: string) =>
      double ?? (single ?? escaped ?? '').replaceAll('$', '\\$'),
  );
}

/** The first of Claude Code's folder variables that stands outside quotes, where a space in its value splits the word. */
export function unquotedVariable(command: string): string | undefined {
  // Quotes nest inside a substitution, and are not followed there.
  if (/\$\(|`|\[\[/.test(command)) return undefined;
  const bare = shellTokens(command)
    .filter((token) => !/^\w+=/.test(token))
    .map((token) => token.replace(QUOTED, ' '));
  return /\$\{CLAUDE_(PLUGIN_ROOT|PROJECT_DIR)\}|\$CLAUDE_(PLUGIN_ROOT|PROJECT_DIR)\b/.exec(bare.join(' '))?.[0];
}
