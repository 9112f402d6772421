import { readCredentials, scriptedCredentials } from '../hosts/claude/credentials.ts';
import type { Claude } from '../hosts/claude/environment.ts';
import { findClaude } from '../hosts/claude/locate.ts';
import { confirmLogin } from '../hosts/claude/login.ts';
import type { RunOptions } from '../model/options.ts';
import { refuse } from '../model/problem.ts';
import type { Scratch } from '../workspace/scratch.ts';

export interface Connection {
  claude: Claude;
  close(): Promise<void>;
}

/** Finds Claude Code and a model for it: the user's own, or for a rehearsal a scripted one on loopback. */
export async function connect(
  options: Pick<RunOptions, 'claude' | 'modelScript' | 'isolateConfig'>,
  scratch: Scratch,
): Promise<Connection> {
  const command = findClaude(options.claude, process.env);
  if (options.modelScript) {
    const [{ loadModelScript }, { startScriptedModel }] = await Promise.all([
      import('./model-script.ts'),
      import('../llm/scripted-model.ts'),
    ]);
    const model = await startScriptedModel(await loadModelScript(options.modelScript));
    return { claude: { command, credentials: scriptedCredentials(model.url) }, close: model.close };
  }
  const claude = await confirmLogin({ command, credentials: readCredentials(process.env) }, scratch.newFolder());
  if (options.isolateConfig && claude.credentials.needs === 'config') {
    refuse(
      'NO_LOGIN',
      null,
      "--isolate-config loses your login, which is tied to Claude Code's own folder.",
      'Set ANTHROPIC_API_KEY, or drop the flag.',
    );
  }
  return { claude, close: async () => {} };
}
