import { basename, extname } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import { isExecutable, readStart } from '../system/files.ts';
import { relativePath, shellQuote } from '../system/paths.ts';

const INTERPRETERS: Record<string, string> = {
  '.py': 'python3',
  '.js': 'node',
  '.mjs': 'node',
  '.cjs': 'node',
  '.rb': 'ruby',
  '.pl': 'perl',
};

const PLUGIN_ROOT = /\$\{CLAUDE_PLUGIN_ROOT\b[^}]*\}|\$CLAUDE_PLUGIN_ROOT\b/g;

/** The command by which a plugin wires a script, if it does so in one way only. */
export function wiredCommand(script: string, plugin: Plugin): string | null {
  const tail = `/${relativePath(plugin.root, script)}`;
  const namesScript = (command: string): boolean =>
    command
      .replace(/["']/g, '')
      .split(/[\s;|&]/)
      .some((word) => word.includes('CLAUDE_PLUGIN_ROOT') && word.endsWith(tail));
  const [wired, ...others] = new Set(plugin.hooks.map((hook) => hook.command).filter(namesScript));
  return wired && others.length === 0 ? wired : null;
}

/**
 * The shell command that runs a hook script: the plugin's own, where it wires the script in one way, and otherwise the
 * script under its own interpreter. Feeding every script to bash would turn a syntax error into exit 2, a block.
 */
export function hookCommand(script: string, plugin: Plugin | null): string {
  const wired = plugin && wiredCommand(script, plugin);
  if (wired) return pinnedTo(wired, script, plugin.root);
  const shebang = /^#!\s*(\S.*)/.exec(readStart(script, 256).toString())?.[1]?.trim();
  const interpreter = shebang ?? INTERPRETERS[extname(script)];
  if (isExecutable(script) && (shebang || extname(script) === '')) return shellQuote(script);
  return `${interpreter ?? 'bash'} ${shellQuote(script)}`;
}

/**
 * A test may point CLAUDE_PLUGIN_ROOT at a folder of its own, which has no scripts. So the script, and any launcher
 * before it, get the plugin's real path, and the script's arguments keep the variable.
 */
function pinnedTo(command: string, script: string, root: string): string {
  const scriptAt = command.lastIndexOf(basename(script));
  return command.replace(/(["']).*?\1|[^"']+/gs, (part: string, quote: string | undefined, partAt: number) =>
    part.replace(PLUGIN_ROOT, (variable: string, at: number) =>
      partAt + at < scriptAt ? `${quote ?? ''}${shellQuote(root)}${quote ?? ''}` : variable,
    ),
  );
}
