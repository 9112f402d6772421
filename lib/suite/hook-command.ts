import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import { isExecutable } from '../system/files.ts';
import { relativePath, shellQuote } from '../system/paths.ts';

const INTERPRETERS: Record<string, string> = {
  '.py': 'python3',
  '.js': 'node',
  '.mjs': 'node',
  '.cjs': 'node',
  '.rb': 'ruby',
  '.pl': 'perl',
};

/**
 * The shell command that runs a hook script: the plugin's own, where it wires the script in one way, and otherwise the
 * script under its own interpreter. Feeding every script to bash would turn a syntax error into exit 2, a block.
 */
export function hookCommand(script: string, plugin: Plugin | null): string {
  if (plugin) {
    const tail = `/${relativePath(plugin.root, script)}`;
    const names = (word: string): boolean => word.includes('CLAUDE_PLUGIN_ROOT') && word.endsWith(tail);
    const commands = plugin.hooks.map((hook) => hook.command);
    const [wired, ...others] = new Set(
      commands.filter((each) =>
        each
          .replace(/["']/g, '')
          .split(/[\s;|&]/)
          .some(names),
      ),
    );
    if (wired && others.length === 0) return wired;
  }
  const shebang = /^#!\s*(\S.*)/.exec(readFileSync(script).subarray(0, 256).toString())?.[1]?.trim();
  const interpreter = shebang ?? INTERPRETERS[extname(script)];
  if (isExecutable(script) && (shebang || extname(script) === '')) return shellQuote(script);
  return `${interpreter ?? 'bash'} ${shellQuote(script)}`;
}
