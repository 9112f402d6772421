// Some credentials are found only through the user's own HOME. Claude Code keeps that one, and starts its shell, hooks
// and servers through two scripts that give them the throw-away one.
import { accessSync, constants, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isFile, shellQuote } from '../../system/paths.ts';
import { type Env, findProgram } from '../../system/process.ts';

/** The variables that make Claude Code use those scripts. None where they could not run, as on a `noexec` disk. */
export function withStandInHome(home: string, env: Env, folder: string): Env {
  const shell = shellOf(env);
  if (!shell || process.platform === 'win32') return {};
  const bin = join(folder, 'stand-in');
  // Claude Code tells the kind of a shell by its name.
  const [wrapper, prefix] = [join(bin, basename(shell)), join(bin, 'run')];
  const startUpFile = basename(shell).includes('zsh') ? '.zshrc' : '.bashrc';
  const variables = { home, shell, theirs: join(env.HOME ?? '', startUpFile), ours: join(home, startUpFile) };
  const head = ['#!/bin/sh', ...Object.entries(variables).map(([name, value]) => `lab_${name}=${shellQuote(value)}`)];
  mkdirSync(bin, { recursive: true });
  writeFileSync(wrapper, [...head, SHELL_WRAPPER].join('\n'), { mode: 0o755 });
  writeFileSync(prefix, [...head, COMMAND_PREFIX].join('\n'), { mode: 0o755 });
  try {
    accessSync(prefix, constants.X_OK);
    return { CLAUDE_CODE_SHELL: wrapper, CLAUDE_CODE_SHELL_PREFIX: prefix };
  } catch {
    return {};
  }
}

/** As Claude Code chooses it. */
function shellOf(env: Env): string | undefined {
  const preferred = env.SHELL && /bash|zsh/.test(basename(env.SHELL)) && isFile(env.SHELL) ? env.SHELL : undefined;
  return preferred ?? findProgram('zsh', env) ?? findProgram('bash', env);
}

/** The script with which Claude Code takes its snapshot of the shell names the user's start-up file by its full path. */
const SHELL_WRAPPER = `export HOME="$lab_home" USERPROFILE="$lab_home" SHELL="$lab_shell"
for lab_word do
  shift
  case $lab_word in
    *SNAPSHOT_FILE=*"$lab_theirs"*) lab_word=\${lab_word%%"$lab_theirs"*}$lab_ours\${lab_word#*"$lab_theirs"} ;;
  esac
  set -- "$@" "$lab_word"
done
exec "$lab_shell" "$@"
`;

/** A Bash call comes here too, with its HOME changed already, and needs the shell that it was written for. */
const COMMAND_PREFIX = `unset CLAUDE_CODE_SHELL CLAUDE_CODE_SHELL_PREFIX
[ "$HOME" = "$lab_home" ] || lab_shell=/bin/sh
export HOME="$lab_home" USERPROFILE="$lab_home"
exec "$lab_shell" -c "$1"
`;
