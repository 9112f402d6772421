import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { refuse } from '../../model/problem.ts';
import { tryReadJson } from '../../system/files.ts';
import { absolute, isFile, realPath } from '../../system/paths.ts';
import { type Env, findProgram, runProcess } from '../../system/process.ts';
import { excerpt } from '../../system/text.ts';
import { plainEnvironment } from '../../workspace/environment.ts';

/** Its app server is experimental, so only the series that the tests run against is vouched for. */
export const OLDEST_CODEX = '0.177.0';

const INSTALL = '`npm install -g @openai/codex`';
const packageSchema = z.object({ name: z.literal('@openai/codex'), version: z.string() });

/** An update may move the link on PATH, so this gives the file behind it. A version manager's shim keeps its link's name. */
export function locateCodex(flag: string | undefined, env: Env): string | undefined {
  const found = flag && isFile(flag) ? absolute(flag) : findProgram(flag ?? 'codex', env);
  return found && basename(realPath(found)).startsWith('codex') ? realPath(found) : found;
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
  const options = { cwd: folder, env: plainEnvironment(callerEnv, folder), timeoutMs: 60_000 };
  const { stdout, stderr } = await runProcess(command, ['--version'], options);
  const version = /^codex\S* (\d+\.\d+\.\S+)/m.exec(stdout)?.[1];
  if (!version) {
    const message = `It did not give a version of Codex: ${excerpt(stderr || stdout, 200) || 'it printed nothing'}`;
    return refuse('CODEX_MISSING', { file: command }, message, `Install Codex with ${INSTALL}.`);
  }
  if (version.localeCompare(OLDEST_CODEX, 'en', { numeric: true }) >= 0) return version;
  const message = `This is Codex ${version}, and Skill Lab needs ${OLDEST_CODEX} or later.`;
  return refuse('CODEX_OLD', { file: command }, message, `Update it with ${INSTALL}.`);
}
