import { resolve } from 'node:path';
import { refuse } from '../../model/problem.ts';
import { isFile } from '../../system/paths.ts';
import { type Env, findProgram } from '../../system/process.ts';

const INSTALL = 'Install it with `npm install -g @anthropic-ai/claude-code`, or name it with --claude PATH.';

export function findClaude(flag: string | undefined, env: Env): string {
  if (flag) {
    const named = isFile(flag) ? resolve(flag) : findProgram(flag, env);
    return (
      named ??
      refuse('CLAUDE_MISSING', null, `Claude Code is not at ${flag}.`, 'Give --claude the path of the program.')
    );
  }
  const parent = env.CLAUDE_CODE_EXECPATH && isFile(env.CLAUDE_CODE_EXECPATH) ? env.CLAUDE_CODE_EXECPATH : undefined;
  return findProgram('claude', env) ?? parent ?? refuse('CLAUDE_MISSING', null, 'Claude Code is not on PATH.', INSTALL);
}
