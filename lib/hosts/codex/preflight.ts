import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { toolCalls } from '../../model/transcript.ts';
import { shellQuote } from '../../system/paths.ts';
import { excerpt } from '../../system/text.ts';
import { privateFolders } from '../../workspace/environment.ts';
import { plantReads } from '../planted-reads.ts';
import { scriptedCredentials } from './credentials.ts';
import type { Setting } from './events.ts';
import { Guard, NO_TOOLS } from './guard.ts';
import type { Codex } from './home.ts';
import { failureOf } from './outcome.ts';
import { startResponsesModel } from './scripted-model.ts';
import { runSession, type Session, type SessionSpec } from './session.ts';
import { rootsOf } from './skills.ts';

const PROOF = 'The shell works.';
const MADE_UP = ['id', 'prompt_cache_key', 'client_metadata', 'internal_chat_message_metadata_passthrough'];
const CIRCUMSTANCES = /<(current_date|timezone|shell)>[^<]*|codex-arg0\w+/g;

/** A session with no case: no tools, no skills and no message, unless the caller adds them. */
export function bareSession(folder: string, skills: Setting['skills'] = []): SessionSpec {
  const cwd = join(folder, 'work');
  mkdirSync(cwd, { recursive: true });
  return {
    folder,
    cwd,
    model: undefined,
    // Read-only would do, but Codex would then need its sandbox even to start. The guard lets no tool run.
    config: { sandbox_mode: 'danger-full-access' },
    setting: { cwd, hasShell: true, skills, pluginDirs: [], mockTools: [] },
    skillRoots: rootsOf(skills),
    guard: new Guard(NO_TOOLS),
    nextMessage: () => null,
    timeoutMs: 60_000,
  };
}

export interface Preflight {
  session: Session;
  /** The first request, less what Codex makes up for each session; null if it sent none. */
  sent: string | null;
  /** Why no trial could be measured here; null if one could. */
  fault: string | null;
}

/**
 * Has Codex load some skills and run one command, at the word of a scripted model on loopback. It is free, and shows
 * what the model would be told of the skills, that the sandbox starts, and that our hook sees the calls.
 */
export async function preflight(codex: Codex, bare: SessionSpec, sandboxed: boolean, before = ''): Promise<Preflight> {
  const { folder, cwd } = bare;
  writeFileSync(join(cwd, 'proof'), PROOF);
  const filesystem = {
    ':root': 'read',
    [folder]: 'deny',
    // As in a trial, a plugin is read-only, and can be so only within a writable folder.
    ...Object.fromEntries(
      bare.setting.pluginDirs.flatMap((dir) => [
        [dirname(dir), 'write'],
        [dir, 'read'],
      ]),
    ),
    [cwd]: 'write',
    [privateFolders(folder).tmp]: 'write',
  };
  let sent: string | null = null;
  const model = await startResponsesModel(({ step, body }) => {
    if (step > 0) return 'Done.';
    sent = JSON.stringify(body, (key, value) => (MADE_UP.includes(key) ? undefined : value)).replace(CIRCUMSTANCES, '');
    return { tool: 'Bash', input: { command: `${before}cat proof` } };
  });
  const session = await runSession(
    { ...codex, credentials: scriptedCredentials(model.url) },
    {
      ...bare,
      config: sandboxed ? { default_permissions: 'trial', permissions: { trial: { filesystem } } } : bare.config,
      guard: new Guard({ ...NO_TOOLS, mayUse: () => true }),
      nextMessage: (reply) => (reply === null ? { text: '', input: () => [{ type: 'text', text: 'Start.' }] } : null),
    },
  ).finally(model.close);

  return { session, sent, fault: faultIn(session, sandboxed) };
}

function faultIn(session: Session, sandboxed: boolean): string | null {
  const said = failureOf(session)?.message ?? toolCalls(session.observer.transcript)[0]?.output;
  if (said === PROOF) return null;
  if (said === undefined)
    return 'Codex does not run hooks here, and without one some of its calls cannot be seen. A managed policy may turn them off.';
  if (!sandboxed || !/sandbox|bwrap|namespace/i.test(said)) return excerpt(said, 400);
  const fix = 'Allow user namespaces, or pass --no-sandbox --allow-tools Bash.';
  return `Codex's sandbox does not start here (${excerpt(said.replace(/^.*?(?=bwrap: )/s, ''), 200)}). ${fix}`;
}

/** Has a command make the planted reads. Codex runs no hook of a plugin's, and reads no file but by a command. */
export async function recordsReads(
  codex: Codex,
  folder: string,
  sandboxed: boolean,
  signal?: AbortSignal,
): Promise<boolean> {
  const planted = plantReads(folder);
  const skills = planted.skillFiles.map((path) => ({ name: path, path, opening: [] }));
  const others = [planted.toolFile, planted.skillFile].map(shellQuote).join(' ');
  const command = `{ ${planted.command}; cat ${others}; } >/dev/null 2>&1; `;
  const bare = bareSession(folder, skills);
  const setting = { ...bare.setting, pluginDirs: [planted.pluginDir] };
  const { session } = await preflight(codex, { ...bare, setting, signal }, sandboxed, command);
  return planted.passes(session.firstCallAtMs);
}
