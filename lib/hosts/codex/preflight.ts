import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toolCalls } from '../../model/transcript.ts';
import { excerpt } from '../../system/text.ts';
import { privateFolders } from '../../workspace/environment.ts';
import { scriptedCredentials } from './credentials.ts';
import type { Setting } from './events.ts';
import { Guard, NO_TOOLS } from './guard.ts';
import type { Codex } from './home.ts';
import { failureOf } from './outcome.ts';
import { startResponsesModel } from './scripted-model.ts';
import { runSession, type Session, type SessionSpec } from './session.ts';
import { rootsOf } from './skills.ts';

const PROOF = 'The shell works.';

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
  /** Why no trial could be measured here; null if one could. */
  fault: string | null;
}

/**
 * Has Codex load some skills and run one command, at the word of a scripted model on loopback. It is free, and shows
 * what the model would be told of the skills, that the sandbox starts, and that our hook sees the calls.
 */
export async function preflight(codex: Codex, bare: SessionSpec, sandboxed: boolean): Promise<Preflight> {
  const { folder, cwd } = bare;
  writeFileSync(join(cwd, 'proof'), PROOF);
  const filesystem = { ':root': 'read', [folder]: 'deny', [cwd]: 'write', [privateFolders(folder).tmp]: 'write' };
  const model = await startResponsesModel(({ step }) =>
    step === 0 ? { tool: 'Bash', input: { command: 'cat proof' } } : 'Done.',
  );
  const session = await runSession(
    { ...codex, credentials: scriptedCredentials(model.url) },
    {
      ...bare,
      config: sandboxed ? { default_permissions: 'trial', permissions: { trial: { filesystem } } } : bare.config,
      guard: new Guard({ ...NO_TOOLS, mayUse: () => true }),
      nextMessage: (reply) => (reply === null ? { text: '', input: () => [{ type: 'text', text: 'Start.' }] } : null),
    },
  ).finally(model.close);

  const [call] = toolCalls(session.observer.transcript);
  const said = failureOf(session)?.message ?? call?.output;
  if (said === PROOF) return { session, fault: null };
  if (said === undefined)
    return {
      session,
      fault:
        'Codex does not run hooks here, and without one some of its calls cannot be seen. A managed policy may turn them off.',
    };
  const isSandbox = sandboxed && /sandbox|bwrap|namespace/i.test(said);
  const fix = 'Allow user namespaces, or pass --no-sandbox --allow-tools Bash.';
  return {
    session,
    fault: isSandbox
      ? `Codex's sandbox does not start here (${excerpt(said.replace(/^.*?(?=bwrap: )/s, ''), 200)}). ${fix}`
      : excerpt(said, 400),
  };
}
