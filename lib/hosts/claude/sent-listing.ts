// What Claude Code sends a model before any of a plugin's code has run. The model is our own, on loopback, so it is free.

import type { ModelRequest } from '../../llm/scripted-request.ts';
import type { Claude } from './environment.ts';
import { runScripted, type SessionSpec } from './session.ts';

/** The variables that shape the listing. No other is passed on, since one could send the request elsewhere. */
const LISTING_VARIABLES = /^(SLASH_COMMAND_TOOL_CHAR_BUDGET|CLAUDE_CODE_(DISABLE_\w+|MAX_CONTEXT_TOKENS))$/;
/** What Claude Code says of the day and the machine. */
const CIRCUMSTANCES = /Today's date is [\d-]+| - (Platform|Shell|OS Version): [^\\]*|cch=\w+/g;

type Spec = Pick<SessionSpec, 'folder' | 'model' | 'tools' | 'usualTools' | 'pluginDirs' | 'env' | 'signal'>;

async function requestsOf(claude: Claude, spec: Spec): Promise<ModelRequest[]> {
  const requests: ModelRequest[] = [];
  const note = (request: ModelRequest): string => {
    requests.push(request);
    return 'Noted.';
  };
  const env = Object.fromEntries(Object.entries(spec.env ?? {}).filter(([name]) => LISTING_VARIABLES.test(name)));
  const settings = { disableAllHooks: true, disableSkillShellExecution: true, includeGitInstructions: false };
  await runScripted(claude, note, { ...spec, env, prompt: 'Hello.', settings, timeoutMs: 120_000 });
  return requests;
}

/** The skills that it lists, each with its description as sent; null if that could not be learnt. */
export async function sentListing(claude: Claude, spec: Spec): Promise<Record<string, string> | null> {
  const requests = await requestsOf(claude, spec);
  return requests.findLast(({ skills }) => Object.keys(skills).length > 0)?.skills ?? null;
}

/** All of it, in a form that is the same on any day; null if it sent nothing. */
export async function sentText(claude: Claude, spec: Omit<Spec, 'tools'>): Promise<string | null> {
  const requests = await requestsOf(claude, { ...spec, tools: ['Skill', 'Agent'] });
  const bodies = requests.map(({ body }) => ({ ...body, metadata: undefined }));
  return bodies.length > 0 ? JSON.stringify(bodies).replace(CIRCUMSTANCES, '') : null;
}
