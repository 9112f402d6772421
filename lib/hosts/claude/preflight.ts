import { mkdirSync } from 'node:fs';
import { refuse } from '../../model/problem.ts';
import { excerpt } from '../../system/text.ts';
import type { Claude } from './environment.ts';
import type { InForce, Init } from './events.ts';
import { runSession, type SessionSpec } from './session.ts';
import { claudeVersion, refuseOldClaude } from './version.ts';

export interface Preflight extends InForce {
  init: Init;
}

/** Starts Claude Code as a trial would, to learn what it loads. `/usage` is a local command, so no request is made. */
export async function preflight(
  claude: Claude,
  spec: Pick<SessionSpec, 'folder' | 'model' | 'pluginDirs' | 'signal'>,
): Promise<Preflight> {
  const cwd = `${spec.folder}/work`;
  mkdirSync(cwd, { recursive: true });
  const {
    observer: { init },
    exit,
    fault,
    policy,
    effort,
  } = await runSession(claude, {
    ...spec,
    cwd,
    prompt: '/usage',
    tools: ['Skill', 'Agent'],
    settings: { disableAllHooks: true },
    timeoutMs: 120_000,
  });
  // An old release may fail on one of our flags, before it has said which it is.
  const version = init?.claude_code_version ?? (await claudeVersion(claude.command, claude.callerEnv, spec.folder));
  const file = claude.installed?.path ?? claude.command;
  refuseOldClaude(version, file);
  if (init) return { init, policy, effort };
  if (fault) refuse('MANAGED_POLICY', null, fault.message, '');
  const said = excerpt(exit.stderr.slice(-600), 300) || (exit.cause ?? `exit code ${exit.code}`);
  const fix = 'Run `skill-lab doctor`, or `claude update`.';
  return refuse('CLAUDE_BROKEN', { file }, `Claude Code did not start a session: ${said}`, fix);
}
