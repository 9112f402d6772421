import type { HookCall } from '../model/hook.ts';
import { failure, type HostResult } from '../model/trial.ts';
import { type Env, runProcess } from '../system/process.ts';
import { excerpt } from '../system/text.ts';
import { plainEnvironment } from './environment.ts';
import type { Workspace } from './workspace.ts';

/** The caller's variables, less those of the caller's own Claude Code: a hook must not find the user's configuration. */
export function hookEnvironment(callerEnv: Env, { folder }: Workspace, direct = true): Env {
  const inherited = Object.entries(callerEnv).filter(
    ([name]) => !/^(CLAUDE|ANTHROPIC_|XDG_(CONFIG|DATA|STATE)_HOME$)/.test(name),
  );
  // Making and removing three more folders would take longer than most hooks run.
  const folders = direct ? { home: folder, tmp: folder, cache: folder } : undefined;
  return { ...Object.fromEntries(inherited), ...plainEnvironment(callerEnv, folder, folders) };
}

/** Calls a hook as Claude Code would: through a shell, with the event on stdin and the plugin's variables set. */
export async function callHook(
  action: HookCall,
  workspace: Workspace,
  context: { callerEnv: Env; variables: Env; timeoutSeconds: number; signal: AbortSignal },
): Promise<HostResult> {
  const own = Object.entries(action.env).map(([name, value]) => [
    name,
    value.replaceAll('{workspace}', () => workspace.root),
  ]);
  const { timeoutSeconds } = context;
  const { code, cause, stdout, stderr } = await runProcess('sh', ['-c', action.command], {
    cwd: workspace.cwd,
    env: {
      ...hookEnvironment(context.callerEnv, workspace),
      CLAUDE_PLUGIN_ROOT: action.pluginRoot,
      CLAUDE_PLUGIN_DATA: workspace.folder,
      CLAUDE_PROJECT_DIR: workspace.cwd,
      ...Object.fromEntries(own),
      ...context.variables,
    },
    input: action.stdin,
    timeoutMs: timeoutSeconds * 1000,
    signal: context.signal,
  });
  if (cause === 'timeout')
    return { failure: failure('timeout', `The hook had not finished after ${timeoutSeconds} s. Raise --timeout.`) };
  if (cause === 'aborted') return { failure: failure('not-run', 'The run was interrupted.') };
  if (code === null) return { failure: failure('crash', `The hook did not start: ${excerpt(stderr)}`) };
  return { hook: { exit: code, stdout, stderr } };
}
