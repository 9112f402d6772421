import { dirname, join } from 'node:path';
import * as z from 'zod';
import { refuse } from '../../model/problem.ts';
import { tryReadJson } from '../../system/files.ts';
import { type Env, findProgram } from '../../system/process.ts';
import { excerpt } from '../../system/text.ts';
import { askVersion, behindLink, isOlder, programNamed } from '../programs.ts';

/** Its app server is experimental, so only the series that the tests run against is vouched for. */
export const OLDEST_CODEX = '0.177.0';

const INSTALL = '`npm install -g @openai/codex`';
const packageSchema = z.object({ name: z.literal('@openai/codex'), version: z.string() });

export function locateCodex(flag: string | undefined, env: Env): string | undefined {
  return behindLink(flag ? programNamed(flag, env) : findProgram('codex', env), /^codex/);
}

export function refuseMissingCodex(flag: string | undefined): never {
  return flag
    ? refuse('CODEX_MISSING', null, `Codex is not at ${flag}.`, 'Give --codex the path of the program.')
    : refuse('CODEX_MISSING', null, 'Codex is not on PATH.', `Install it with ${INSTALL}.`);
}

/** The version that npm's files give, for a dry run. */
export function installedVersion(command: string): string | null {
  return packageSchema.safeParse(tryReadJson(join(dirname(dirname(command)), 'package.json'))).data?.version ?? null;
}

/** Asks the program, and refuses one that is too old or is no Codex. */
export async function checkedVersion(command: string, callerEnv: Env, folder: string): Promise<string> {
  const { stdout, stderr } = await askVersion(command, callerEnv, folder);
  const version = /^codex\S* (\d+\.\d+\.\S+)/m.exec(stdout)?.[1];
  if (!version) {
    const message = `It did not give a version of Codex: ${excerpt(stderr || stdout, 200) || 'it printed nothing'}`;
    return refuse('CODEX_MISSING', { file: command }, message, `Install Codex with ${INSTALL}.`);
  }
  if (!isOlder(version, OLDEST_CODEX)) return version;
  const message = `This is Codex ${version}, and Skill Lab needs ${OLDEST_CODEX} or later.`;
  return refuse('CODEX_OLD', { file: command }, message, `Update it with ${INSTALL}.`);
}

/** Suites name Claude's models, and each format has one as its default. On Codex they stand for its own default. */
export function isClaudeModel(model: string): boolean {
  return /^(default|best|haiku|sonnet|opus|opusplan|fable)(\[\w+\])?$|^claude-/i.test(model);
}
