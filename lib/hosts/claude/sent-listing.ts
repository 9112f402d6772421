import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { startScriptedModel } from '../../llm/scripted-model.ts';
import { scriptedCredentials } from './credentials.ts';
import type { Claude } from './environment.ts';
import { runSession, type SessionSpec } from './session.ts';

/** The variables that shape the listing. No other is passed on, since one could send the request elsewhere. */
const LISTING_VARIABLES = /^(SLASH_COMMAND_TOOL_CHAR_BUDGET|CLAUDE_CODE_(DISABLE_\w+|MAX_CONTEXT_TOKENS))$/;

/**
 * The skills that Claude Code lists to a model, each with its description as sent; null if that could not be learnt.
 * The session talks to our own model on loopback, so it is free.
 */
export async function sentListing(
  claude: Claude,
  spec: Pick<SessionSpec, 'folder' | 'model' | 'tools' | 'usualTools' | 'pluginDirs' | 'env' | 'signal'>,
): Promise<Record<string, string> | null> {
  let listing: Record<string, string> | null = null;
  const model = await startScriptedModel(({ skills }) => {
    if (Object.keys(skills).length > 0) listing = skills;
    return 'Noted.';
  });
  try {
    const cwd = join(spec.folder, 'work');
    mkdirSync(cwd, { recursive: true });
    const env = Object.fromEntries(Object.entries(spec.env ?? {}).filter(([name]) => LISTING_VARIABLES.test(name)));
    await runSession(
      { ...claude, credentials: scriptedCredentials(model.url, claude.callerEnv) },
      { ...spec, cwd, env, prompt: 'Hello.', settings: { disableAllHooks: true }, timeoutMs: 120_000 },
    );
    return listing;
  } finally {
    await model.close();
  }
}
