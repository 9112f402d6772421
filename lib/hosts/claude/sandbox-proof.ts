import type { Problem } from '../../model/problem.ts';
import { toolCalls } from '../../model/transcript.ts';
import type { Env } from '../../system/process.ts';
import { excerpt } from '../../system/text.ts';
import { temporaryFolders } from '../../workspace/scratch.ts';
import { plantReads } from '../planted-reads.ts';
import { codeStartedAt, markPrompt } from './code-start.ts';
import type { Claude } from './environment.ts';
import { cannotStart, sandboxSettings, unavailable } from './sandbox.ts';
import { runScripted, type Session } from './session.ts';

const OPEN = { hidden: [], visible: [], writable: [], readOnly: [], domains: [], sockets: false, hiddenVariables: [] };

export interface Proof {
  /** `unproved` is for a session that never came to the command for some other reason, or had no sandbox. */
  sandbox: Problem | 'proved' | 'unproved';
  recordsReads: boolean;
}

/**
 * Has Claude Code run one command in its sandbox, at the word of a scripted model on loopback. That sandbox nests a
 * second namespace in the first, which some kernels refuse although they let `bwrap` start. The command, a hook and
 * the Read tool also make the planted reads.
 */
export async function prove(
  { command, callerEnv }: Pick<Claude, 'command' | 'callerEnv'>,
  sandboxed: boolean,
  signal?: AbortSignal,
): Promise<Proof> {
  using folders = temporaryFolders();
  const folder = folders.newFolder();
  const planted = plantReads(folder);
  const calls = [
    { tool: 'Bash', input: { command: `${planted.command}; echo started` } },
    { tool: 'Read', input: { file_path: planted.toolFile } },
  ];
  const tools = calls.map(({ tool }) => tool);
  const session = await runScripted({ command, callerEnv }, () => ({ calls }), {
    folder,
    model: 'sonnet',
    prompt: 'Start.',
    tools,
    pluginDirs: [planted.pluginDir],
    settings: { ...(sandboxed && { sandbox: sandboxSettings(OPEN) }), permissions: { allow: tools } },
    flags: { maxTurns: 1, systemPrompt: 'Start.' },
    checkPolicy: () => markPrompt(folder),
    timeoutMs: 60_000,
    signal,
  });
  return {
    sandbox: sandboxed ? sandboxIn(session, callerEnv) : 'unproved',
    recordsReads: planted.passes(codeStartedAt(folder, session.observer)),
  };
}

function sandboxIn({ observer, exit }: Session, callerEnv: Env): Proof['sandbox'] {
  if (observer.init?.sandbox_enabled === false)
    return unavailable('Claude Code does not turn its sandbox on', 'Ask whoever manages its settings to allow it');
  const [call] = toolCalls(observer.transcript);
  if (call?.outcome === 'ok') return 'proved';
  if (call?.outcome === 'error')
    return cannotStart(excerpt(call.output.replace(/^Exit code \d+\n/, ''), 200), callerEnv);
  const said = [exit.stderr, ...(observer.result?.errors ?? [])].find((text) => /sandbox/i.test(text));
  return said ? cannotStart(excerpt(said, 200), callerEnv) : 'unproved';
}
