import { join, resolve } from 'node:path';
import { type Document, isRecord, type KeyPath, placeIn, valueAt } from '../../system/documents.ts';
import { isFile } from '../../system/paths.ts';
import { launchOf } from './command-line.ts';
import { isFault, readConfiguration } from './json-file.ts';
import type { ScriptFault } from './script.ts';
import { scriptFault } from './script.ts';
import { costing, fault, faultsIn, type RuleViolation, refusing } from './table.ts';

const REMOTE_TYPES = ['http', 'streamable-http', 'sse', 'ws'];
/** Other tools' words for the type. Any further one may be newer than we are. */
const MEANT_TYPES = new Map([
  ['local', 'stdio'],
  ['remote', 'http'],
]);

const BUILT = /\/(dist|build|bin|out|target)\//;

type Malformed = [key: string, message: string, fix: string];

export function checkServers(root: string, manifest: Document | null): RuleViolation[] {
  const declared = valueAt(manifest?.value, ['mcpServers']);
  const entries = [declared].flat();
  const files = ['.mcp.json', ...entries].flatMap((each) =>
    typeof each === 'string' && each.endsWith('.json') ? resolve(root, each) : [],
  );
  const languages = join(root, '.lsp.json');
  const inFiles = [...new Set([...files, languages])].filter(isFile).flatMap((file) => {
    const document = readConfiguration(file, 'SERVERS_INVALID', file === languages ? 'allowed' : 'refused');
    if (isFault(document)) return costing(document, 'None of its servers load.');
    // Without a manifest, .mcp.json is as likely a project's, whose commands start in the project.
    if (file === languages || !manifest) return [];
    return checkEach(document, isRecord(valueAt(document.value, ['mcpServers'])) ? ['mcpServers'] : [], root, false);
  });
  const inline = entries.flatMap((each, index) =>
    manifest && isRecord(each)
      ? checkEach(manifest, Array.isArray(declared) ? ['mcpServers', index] : ['mcpServers'], root, true)
      : [],
  );
  return [...inFiles, ...inline];
}

function checkEach(document: Document, base: KeyPath, root: string, isInManifest: boolean): RuleViolation[] {
  const servers = valueAt(document.value, base);
  return Object.entries(isRecord(servers) ? servers : {}).flatMap(([name, server]) => {
    // A remark beside the servers, such as "$schema", costs none of them.
    if (!isRecord(server) && !isInManifest && name !== 'mcpServers') return [];
    const [key, message, fix] = malformed(name, server) ?? [];
    if (key !== undefined && message && fix) {
      const found = fault('SERVER_INVALID', placeIn(document, ...base, name, key), message, fix);
      return isInManifest ? refusing(found) : costing(found, 'It does not load.');
    }
    if (!isRecord(server) || typeof server.command !== 'string' || REMOTE_TYPES.includes(String(server.type)))
      return [];
    const failure = startFailure(server.command, Array.isArray(server.args) ? server.args : [], root);
    if (!failure) return [];
    const text = `${failure.cause} The server "${name}" ${failure.isUnsure ? 'fails where that file is missing' : 'fails to start'}.`;
    const impact = failure.isUnsure ? 'portability' : 'broken';
    return faultsIn(document, ...base)('SERVER_CANNOT_START', name, text, failure.fix, impact);
  });
}

function malformed(name: string, server: unknown): Malformed | null {
  const shape = 'Use the shape {"mcpServers": {"name": {"command": "…", "args": ["…"]}}}.';
  if (!isRecord(server)) return ['', `"${name}" is not an object.`, shape];
  const { type = 'stdio', command, url } = server;
  const wrong = (key: string, what: string, fix: string): Malformed => [key, `The server "${name}" ${what}.`, fix];
  if (!command && !url && Object.values(server).some((each) => isRecord(each) && (each.command || each.url)))
    return ['', `"${name}" is read as one server, and not as a map of servers.`, shape];
  const meant = MEANT_TYPES.get(String(type));
  if (meant) return wrong('type', `has the type "${type}", which Claude Code does not know`, `Write "${meant}".`);
  const isTexts = (values: unknown[]): boolean => values.every((each) => typeof each === 'string');
  const mapFault = (key: string): Malformed | null =>
    !(key in server) || (isRecord(server[key]) && isTexts(Object.values(server[key])))
      ? null
      : wrong(key, `needs a map of strings in "${key}"`, 'Put each value in quotes, numbers too.');
  if (REMOTE_TYPES.includes(String(type)))
    return typeof url === 'string' ? mapFault('headers') : wrong('url', 'has no "url"', 'Add it.');
  if (type !== 'stdio') return null;
  if (typeof command !== 'string' || !command)
    return url
      ? wrong('url', 'has a "url" and no "type"', 'Add "type": "http".')
      : wrong('command', 'has no "command" string', shape);
  if ('args' in server && !(Array.isArray(server.args) && isTexts(server.args)))
    return wrong('args', 'needs an array of strings in "args"', 'Write ["first", "second"].');
  return mapFault('env');
}

/** No shell reads a server's command, so it is one program, and only `${…}` is replaced. */
function startFailure(command: string, args: string[], root: string): Omit<ScriptFault, 'code'> | null {
  const cause = `"command" is the name of one program, and there is none called "${command}".`;
  if (/^[\w.-]+ +\S/.test(command)) return { cause, fix: 'Move the arguments to "args".' };
  const launch = launchOf([command, ...args]);
  if (launch?.script.startsWith('$CLAUDE_PLUGIN_ROOT'))
    return { cause: 'A variable without braces is not replaced here.', fix: `Write \${CLAUDE_PLUGIN_ROOT}.` };
  const found = launch && scriptFault(launch, { plugin: [root], project: null }, '');
  // Servers are often compiled for a release, and their trials often use mocks.
  return found?.code === 'HOOK_SCRIPT_MISSING' && BUILT.test(launch?.script ?? '')
    ? { ...found, isUnsure: true }
    : found;
}
