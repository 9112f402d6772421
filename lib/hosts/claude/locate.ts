import { basename } from 'node:path';
import { refuse } from '../../model/problem.ts';
import { absolute, isFile, realPath } from '../../system/paths.ts';
import { type Env, findProgram } from '../../system/process.ts';

const INSTALL = 'Install it with `npm install -g @anthropic-ai/claude-code`, or name it with --claude PATH.';
/** The names under which installers keep Claude Code itself. A version manager's shim must keep the name of its link. */
const OWN_FILE = /^(claude|\d+\.\d+\.\d+)/;

/** The program, or undefined if there is none. An update moves the link on PATH, so this gives the file behind it. */
export function locateClaude(flag: string | undefined, env: Env): string | undefined {
  const parent = env.CLAUDE_CODE_EXECPATH && isFile(env.CLAUDE_CODE_EXECPATH) ? env.CLAUDE_CODE_EXECPATH : undefined;
  const named = (name: string): string | undefined => (isFile(name) ? absolute(name) : findProgram(name, env));
  const found = flag ? named(flag) : (findProgram('claude', env) ?? parent);
  return found && OWN_FILE.test(basename(realPath(found))) ? realPath(found) : found;
}

export function findClaude(flag: string | undefined, env: Env): string {
  const found = locateClaude(flag, env);
  if (found) return found;
  return flag
    ? refuse('CLAUDE_MISSING', null, `Claude Code is not at ${flag}.`, 'Give --claude the path of the program.')
    : refuse('CLAUDE_MISSING', null, 'Claude Code is not on PATH.', INSTALL);
}
