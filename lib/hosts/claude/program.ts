import { dirname, join } from 'node:path';
import * as z from 'zod';
import { refuse } from '../../model/problem.ts';
import { tryReadJson } from '../../system/files.ts';
import { holdProgram } from '../../system/hold-program.ts';
import { isFile, realPath } from '../../system/paths.ts';
import { type Env, findProgram } from '../../system/process.ts';
import { plainEnvironment } from '../../workspace/environment.ts';
import { askVersion, behindLink, isOlder, programNamed } from '../programs.ts';
import type { Claude } from './environment.ts';

const INSTALL = 'Install it with `npm install -g @anthropic-ai/claude-code`, or name it with --claude PATH.';
/** The names under which installers keep Claude Code itself. */
const OWN_FILE = /^(claude|\d+\.\d+\.\d+)/;

/** The program, or undefined if there is none. */
export function locateClaude(flag: string | undefined, env: Env): string | undefined {
  const parent = env.CLAUDE_CODE_EXECPATH && isFile(env.CLAUDE_CODE_EXECPATH) ? env.CLAUDE_CODE_EXECPATH : undefined;
  return behindLink(flag ? programNamed(flag, env) : (findProgram('claude', env) ?? parent), OWN_FILE);
}

export function findClaude(flag: string | undefined, env: Env): string {
  const found = locateClaude(flag, env);
  if (found) return found;
  return flag
    ? refuse('CLAUDE_MISSING', null, `Claude Code is not at ${flag}.`, 'Give --claude the path of the program.')
    : refuse('CLAUDE_MISSING', null, 'Claude Code is not on PATH.', INSTALL);
}

/** The release that Skill Lab's tests run against, and the oldest that `npm run machine-check` does. */
export const TESTED_CLAUDE = '2.1.358';
export const OLDEST_CLAUDE = '2.1.269';

export function refuseOldClaude(version: string | null, file: string): void {
  if (version === null || !isOlder(version, OLDEST_CLAUDE)) return;
  const message = `This is Claude Code ${version}, and Skill Lab needs ${OLDEST_CLAUDE} or later.`;
  refuse('CLAUDE_OLD', { file }, message, 'Run `claude update`.');
}

/** Claude Code's version, without starting a session. Null if it is missing, which the trials will say. */
export async function claudeVersion(given: string | undefined, callerEnv: Env, folder: string): Promise<string | null> {
  const command = locateClaude(given, callerEnv);
  if (!command) return null;
  return /^\d\S*/.exec((await askVersion(command, callerEnv, folder)).stdout)?.[0] ?? null;
}

const packageSchema = z.object({ name: z.string().startsWith('@anthropic-ai/claude-code'), version: z.string() });

/** Claude Code's version as its files give it: the native installer and Homebrew put it in the path, and npm beside it. */
export function installedVersion(given: string | undefined, callerEnv: Env): string | null {
  const command = locateClaude(given, callerEnv);
  if (!command) return null;
  const program = realPath(command);
  const folder = dirname(program);
  const packaged = [folder, dirname(folder)].map(
    (each) => packageSchema.safeParse(tryReadJson(join(each, 'package.json'))).data?.version,
  );
  const named = /\/claude(?:\/versions|-code)\/(\d+\.\d+\.\d+)(?:\/claude)?$/.exec(program)?.[1];
  return named ?? packaged.find(Boolean) ?? null;
}

/** The native installer keeps each release in a file of its own, which no update touches. */
const KEPT_RELEASE = /\/claude\/versions\/\d+\.\d+\.\d+$/;

export type Program = Pick<Claude, 'command' | 'installed'>;

/** Claude Code for the length of a run. An update by npm or Homebrew removes the file that the run began with. */
export async function holdClaude(path: string, callerEnv: Env, newFolder: () => string): Promise<Program> {
  const installed = { path, version: installedVersion(path, callerEnv) };
  // A link that is still one by now leads to a version manager's shim, which chooses the release each time.
  if (KEPT_RELEASE.test(path) || realPath(path) !== path) return { command: path, installed };
  const folder = newFolder();
  const env = plainEnvironment(callerEnv, folder);
  return { command: await holdProgram(path, { folder, env, mayBeOverwritten: !installed.version }), installed };
}
