import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { refuse } from '../../model/problem.ts';
import { isRecord } from '../../system/documents.ts';
import { tryReadJson } from '../../system/files.ts';
import { absolute, isDirectory } from '../../system/paths.ts';
import { type Env, runProcess } from '../../system/process.ts';
import { excerpt } from '../../system/text.ts';
import { plainEnvironment } from '../../workspace/environment.ts';
import { findClaude } from './program.ts';

export interface PluginCache {
  /** Claude Code's plugin cache. */
  cache: string;
  /** The folder of each plugin in it. */
  folders: string[];
}

/** Installs `name@marketplace` plugins into a cache below `folder`. The user's own plugins and settings are left alone. */
export async function installPlugins(
  program: string | undefined,
  callerEnv: Env,
  ids: string[],
  sources: Record<string, string>,
  folder: string,
): Promise<PluginCache> {
  const command = findClaude(program, callerEnv);
  const cache = join(folder, 'plugins');
  mkdirSync(cache, { recursive: true });
  const network = Object.entries(callerEnv).filter(([name]) =>
    /_PROXY$|^SSH_AUTH_SOCK$|^(GH|GITHUB)_TOKEN$/i.test(name),
  );
  const env = {
    ...plainEnvironment(callerEnv, folder),
    ...Object.fromEntries(network),
    CLAUDE_CODE_PLUGIN_CACHE_DIR: cache,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const plugin = async (...args: string[]): Promise<void> => {
    const { code, stdout, stderr } = await runProcess(command, ['plugin', ...args], {
      cwd: folder,
      env,
      timeoutMs: 300_000,
    });
    if (code === 0) return;
    const message = `\`claude plugin ${args.join(' ')}\` failed: ${excerpt(stderr || stdout, 300)}`;
    refuse('DEPENDENCY_INSTALL', null, message, 'Check the source given with --marketplace-source.');
  };
  const sourceOf = (name: string): string =>
    sources[name] ??
    refuse(
      'MARKETPLACE_SOURCE',
      null,
      `A dependency comes from the marketplace "${name}".`,
      `Pass --marketplace-source ${name}=SOURCE.`,
    );

  for (const source of new Set(ids.map((id) => sourceOf(id.split('@')[1] ?? '')))) {
    await plugin('marketplace', 'add', isDirectory(source) ? absolute(source) : source);
  }
  for (const id of ids) await plugin('install', id);

  const record = tryReadJson(join(cache, 'installed_plugins.json'));
  const installed = isRecord(record) && isRecord(record.plugins) ? record.plugins : {};
  const absent = ids.find((id) => !(id in installed));
  if (absent)
    refuse(
      'DEPENDENCY_INSTALL',
      null,
      `${absent} is not in installed_plugins.json after its install.`,
      'Check its marketplace entry.',
    );
  return {
    cache,
    folders: Object.values(installed)
      .flat()
      .filter(isRecord)
      .map((entry) => String(entry.installPath)),
  };
}
