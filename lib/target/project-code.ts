// Claude Code obeys the configuration in its working directory, so a fixture can run programs as a plugin can.

import { parse } from 'jsonc-parser';
import type { Plugin } from '../model/plugin.ts';
import { isRecord } from '../system/documents.ts';
import { parseDefinition } from './header.ts';
import { hooksIn, ownCodeIn, serversIn } from './plugin.ts';

/** Settings that start no program. The host keeps adding ones that do, so any other is listed if it holds text. */
const INERT_SETTINGS = /^(\$schema|permissions|model|effortLevel|outputStyle|language|attribution|agent|theme)$/;
const GIT_PROGRAM = /^\s*(fsmonitor|\w*path|\w*command|clean|smudge|process|textconv|external|helper|program)\s*=.*/gim;

function hooks(value: unknown): string[] {
  return hooksIn({ file: '', value }).map(({ event, command }) => `${event} hook: ${command}`);
}

function servers(value: unknown): string[] {
  return serversIn(value, 'mcp', 'mcpServers').map(({ name, command }) => `mcp server ${name}: ${command}`);
}

function settings(text: string): string[] {
  const parsed: unknown = parse(text);
  return Object.entries(isRecord(parsed) ? parsed : {}).flatMap(([key, value]) => {
    if (key === 'hooks') return hooks(value);
    const json = JSON.stringify(value);
    return INERT_SETTINGS.test(key) || !json.includes('"') ? [] : [`${key}: ${json}`];
  });
}

function agent(text: string): string[] {
  const { fields } = parseDefinition(text);
  return [...hooks(fields.hooks), ...[fields.mcpServers].flat().flatMap(servers)];
}

/** A folder on macOS ignores case, and Claude Code also finds the `.claude` of a subfolder. */
const READERS: [path: RegExp, read: (text: string) => string[]][] = [
  [/(^|\/)\.claude\/settings(\.local)?\.json$/i, settings],
  [/(^|\/)\.mcp\.json$/i, (text) => servers(parse(text))],
  [/(^|\/)\.claude\/(skills\/.+\/SKILL|commands\/.+)\.md$/i, (text) => ownCodeIn(parseDefinition(text))],
  [/(^|\/)\.claude\/agents\/.+\.md$/i, agent],
  // A skill's folder may be a plugin of its own.
  [/(^|\/)\.claude\/.+\/(hooks|plugin|monitors|\.lsp)\.json$/i, (text) => [JSON.stringify(parse(text) ?? text)]],
  [/(^|\/)\.git\/config$/i, (text) => (text.match(GIT_PROGRAM) ?? []).map((line) => line.trim())],
  [/(^|\/)\.git\/hooks\/[^./]+$/i, () => ['git hook']],
];

/** What a file of a project would have run outside the sandbox. `read` is called only for a file that could. */
export function projectCode(path: string, read: () => string): string[] {
  return READERS.find(([pattern]) => pattern.test(path))?.[1](read()) ?? [];
}

export function pluginCode({ hooks, servers, skills }: Plugin): string[] {
  return [
    ...hooks.map(({ event, command }) => `${event} hook: ${command}`),
    ...servers.map(({ kind, name, command }) => `${kind} server ${name}: ${command}`),
    ...skills.flatMap(({ name, ownCode }) => ownCode.map((command) => `skill ${name}: ${command}`)),
  ];
}

export function hasOwnCode(plugin: Plugin): boolean {
  return pluginCode(plugin).length > 0;
}
