import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { startScriptedModel } from '../../llm/scripted-model.ts';
import type { Problem } from '../../model/problem.ts';
import { toolCalls } from '../../model/transcript.ts';
import { excerpt } from '../../system/text.ts';
import { temporaryFolders } from '../../workspace/scratch.ts';
import { scriptedCredentials } from './credentials.ts';
import type { Claude } from './environment.ts';
import { cannotStart, sandboxSettings, unavailable } from './sandbox.ts';
import { runSession } from './session.ts';

const OPEN = { hidden: [], visible: [], writable: [], readOnly: [], domains: [], sockets: false, hiddenVariables: [] };

/**
 * Has Claude Code run one command in its sandbox, at the word of a scripted model on loopback. That sandbox nests a
 * second namespace in the first, which some kernels refuse although they let `bwrap` start.
 * `unproved` is for a session that never came to the command for some other reason.
 */
export async function proveSandbox(
  { command, callerEnv }: Pick<Claude, 'command' | 'callerEnv'>,
  signal?: AbortSignal,
): Promise<Problem | 'proved' | 'unproved'> {
  using folders = temporaryFolders();
  const folder = folders.newFolder();
  const cwd = join(folder, 'work');
  mkdirSync(cwd);
  const model = await startScriptedModel(() => ({ tool: 'Bash', input: { command: 'echo started' } }));
  const { observer, exit } = await runSession(
    { command, callerEnv, credentials: scriptedCredentials(model.url, callerEnv) },
    {
      cwd,
      folder,
      model: 'sonnet',
      prompt: 'Start.',
      tools: ['Bash'],
      settings: { sandbox: sandboxSettings(OPEN), permissions: { allow: ['Bash'] } },
      flags: { maxTurns: 1, systemPrompt: 'Start.' },
      timeoutMs: 60_000,
      signal,
    },
  ).finally(model.close);

  if (observer.init?.sandbox_enabled === false)
    return unavailable('Claude Code does not turn its sandbox on', 'Ask whoever manages its settings to allow it');
  const [call] = toolCalls(observer.transcript);
  if (call?.outcome === 'ok') return 'proved';
  if (call?.outcome === 'error')
    return cannotStart(excerpt(call.output.replace(/^Exit code \d+\n/, ''), 200), callerEnv);
  const said = [exit.stderr, ...(observer.result?.errors ?? [])].find((text) => /sandbox/i.test(text));
  return said ? cannotStart(excerpt(said, 200), callerEnv) : 'unproved';
}
