import { dirname, join } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../model/problem.ts';
import { tryReadJson } from '../../system/files.ts';
import { realPath } from '../../system/paths.ts';
import type { Env } from '../../system/process.ts';
import { findClaude } from './locate.ts';

const packageSchema = z.object({ name: z.string().startsWith('@anthropic-ai/claude-code'), version: z.string() });

/** Claude Code's version as its files give it: the native installer and Homebrew put it in the path, and npm beside it. */
export function installedVersion(given: string | undefined, callerEnv: Env): string | null {
  try {
    const program = realPath(findClaude(given, callerEnv));
    const folder = dirname(program);
    const packaged = [folder, dirname(folder)].map(
      (each) => packageSchema.safeParse(tryReadJson(join(each, 'package.json'))).data?.version,
    );
    const named = /\/claude(?:\/versions|-code)\/(\d+\.\d+\.\d+)(?:\/claude)?$/.exec(program)?.[1];
    return named ?? packaged.find(Boolean) ?? null;
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}
