import { mkdirSync } from 'node:fs';
import { refuse } from '../../model/problem.ts';
import { excerpt } from '../../system/text.ts';
import type { Claude } from './environment.ts';
import type { Init } from './events.ts';
import { runSession, type SessionSpec } from './session.ts';

/** Starts Claude Code as a trial would, to learn what it loads. `/usage` is a local command, so no request is made. */
export async function preflight(
  claude: Claude,
  spec: Pick<SessionSpec, 'folder' | 'model' | 'pluginDirs' | 'signal'>,
): Promise<Init> {
  const cwd = `${spec.folder}/work`;
  mkdirSync(cwd, { recursive: true });
  const { observer, exit } = await runSession(claude, {
    ...spec,
    cwd,
    prompt: '/usage',
    tools: ['Skill', 'Agent'],
    settings: { disableAllHooks: true },
    timeoutMs: 120_000,
  });
  if (observer.init) return observer.init;
  const said = excerpt(exit.stderr.slice(-600), 300) || (exit.cause ?? `exit code ${exit.code}`);
  const fix = 'Run `skill-lab doctor`. If Claude Code is old, run `claude update`.';
  return refuse('CLAUDE_BROKEN', { file: claude.command }, `Claude Code did not start a session: ${said}`, fix);
}
