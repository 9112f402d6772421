import { basename, dirname, join, resolve } from 'node:path';
import type { Agent, Hook, Plugin, Server, Skill, TargetKind } from '../model/plugin.ts';
import { isRecord, valueAt } from '../system/documents.ts';
import { listIfReadable, tryReadJson, walkFiles } from '../system/files.ts';
import { isDirectory, isFile, isWithin } from '../system/paths.ts';
import { booleanField, type Definition, listField, readDefinition, textField } from './header.ts';

export const MANIFEST = join('.claude-plugin', 'plugin.json');

/** A block runs wherever it stands, even indented or in the middle of a line, and either form may span lines. */
export const INLINE_SHELL = /(?<=^|\s)!`([^`]+)`|```!([\s\S]*?)```/gm;
/** Claude Code puts the file's content in place of such a reference, with no tool call. */
const FILE_REFERENCE = /(?<=^|[\s。、？！])@(?="?(?:\$\{CLAUDE_|~|\.{0,2}\/))(?:"[^"\n]*|\S+)/g;

const definitions = new WeakMap<Skill | Agent, Definition>();

/** The file as it was when its plugin was read, so that the rules need not parse it again. */
export function definitionOf(part: Skill | Agent): Definition {
  return definitions.get(part) ?? readDefinition(part.file);
}

/** Reads what Claude Code would load from a target. It never throws on a faulty one: that is for validation to report. */
export function readPlugin(root: string, kind: TargetKind): Plugin {
  const parsed = kind === 'plugin' ? tryReadJson(join(root, MANIFEST)) : undefined;
  const manifest = isRecord(parsed) ? parsed : {};
  const folderName = basename(kind === 'project' ? dirname(root) : root);
  const paths = (key: string): string[] =>
    [manifest[key]].flat().flatMap((path) => (typeof path === 'string' ? [resolve(root, path)] : []));
  const inside = (path: string): boolean => isWithin(root, path);
  const orDefault = (key: string): string[] => (paths(key).length > 0 ? paths(key) : [join(root, key)]);
  const skills =
    kind === 'skill' ? [skillAt(root)] : readSkills([join(root, 'skills'), ...paths('skills').filter(inside)]);
  if (skills.length === 0) skills.push(...readSkills([root].filter(holdsSkill)));
  const whole = kind !== 'skill';
  return {
    kind,
    name: textField(manifest.name) ?? (registeredName(folderName).replace(/^-+|-+$/g, '') || 'local'),
    version: textField(manifest.version),
    root,
    manifest,
    skills: [...skills, ...(whole ? orDefault('commands').flatMap(readCommands) : [])],
    agents: (whole ? orDefault('agents').flatMap(markdownIn) : []).map(({ file, name }) => readAgent(file, name)),
    hooks: kind === 'plugin' ? configurations(root, 'hooks/hooks.json', manifest.hooks).flatMap(hooksIn) : [],
    servers: kind === 'plugin' ? readServers(root, manifest) : [],
    dependencies: [manifest.dependencies].flat().flatMap(dependencyName),
  };
}

function registeredName(folder: string): string {
  return folder.replace(/[^\w-]/g, '-');
}

export function hasManifest(root: string): boolean {
  return isFile(join(root, MANIFEST));
}

/** Of a project's `.claude` folder, only the skills, agents and commands are tested. */
export function isBesideProject({ kind, root }: Plugin, path: string): boolean {
  return kind === 'project' && dirname(path) === root && !['skills', 'agents', 'commands'].includes(basename(path));
}

/** How many handlers a hooks or settings file has. */
export function countHooks(file: string): number {
  return hooksIn({ file, value: valueAt(tryReadJson(file), ['hooks']) }).length;
}

export function holdsSkill(folder: string): boolean {
  return isFile(join(folder, 'SKILL.md'));
}

export function skillAt(dir: string): Skill {
  return readSkill(join(dir, 'SKILL.md'), registeredName(basename(dir)), dir);
}

/** A folder that is itself a skill hides those below it, and takes its name from the frontmatter. */
function readSkills(folders: string[]): Skill[] {
  const found = new Map<string, Skill>();
  for (const folder of folders) {
    const direct = holdsSkill(folder);
    const dirs = direct
      ? [folder]
      : listIfReadable(folder)
          .map(({ name }) => join(folder, name))
          .filter(holdsSkill);
    for (const dir of dirs.filter((each) => !found.has(each))) {
      const skill = skillAt(dir);
      if (direct && skill.alias) skill.name = registeredName(skill.alias);
      found.set(dir, skill);
    }
  }
  return [...found.values()];
}

/** A folder with a SKILL.md is one command, whatever else it holds. */
function readCommands(path: string): Skill[] {
  const files = markdownIn(path);
  const folders = files.filter(({ file }) => basename(file) === 'SKILL.md').map(({ file }) => dirname(file));
  return files.flatMap(({ file, name }) => {
    if (!folders.includes(dirname(file))) return [readSkill(file, name, null)];
    const folderName = name.split(':').slice(0, -1).join(':') || basename(dirname(file));
    return basename(file) === 'SKILL.md' ? [readSkill(file, folderName, dirname(file))] : [];
  });
}

function markdownIn(path: string): { file: string; name: string }[] {
  const files = isDirectory(path) ? walkFiles(path, { onUnreadable: () => {} }) : [{ path, relative: basename(path) }];
  return files
    .filter((file) => file.path.endsWith('.md') && isFile(file.path))
    .map((file) => ({ file: file.path, name: file.relative.slice(0, -3).replaceAll('/', ':') }));
}

/** The shell commands that run as a skill loads, and its hooks. */
export function ownCodeIn({ fields, body }: Definition): string[] {
  const shell = body.includes('!`') || body.includes('```!') ? [...body.matchAll(INLINE_SHELL)] : [];
  const inlineShell = shell.map((match) => match[1] ?? match[2]?.trim() ?? '');
  return [...inlineShell, ...hooksIn({ file: '', value: fields.hooks }).map((hook) => hook.command)];
}

/** The files that are pulled in as a skill loads. */
export function fileReferencesIn({ body }: Definition): string[] {
  return (body.includes('@') && body.match(FILE_REFERENCE)) || [];
}

function readSkill(file: string, name: string, dir: string | null): Skill {
  const definition = readDefinition(file);
  const { fields } = definition;
  const ownCode = ownCodeIn(definition);
  const skill: Skill = {
    name,
    alias: textField(fields.name),
    file,
    dir,
    description: textField(fields.description),
    whenToUse: fields.when_to_use == null ? null : String(fields.when_to_use) || null,
    hidden: booleanField(fields['disable-model-invocation'], false),
    userInvocable: booleanField(fields['user-invocable'], true),
    allowedTools: listField(fields['allowed-tools']),
    readsUnseen: ownCode.length > 0 || fileReferencesIn(definition).length > 0,
    ownCode,
  };
  definitions.set(skill, definition);
  return skill;
}

export function readAgent(file: string, fileName: string): Agent {
  const definition = readDefinition(file);
  const { fields } = definition;
  const folders = fileName.slice(0, fileName.lastIndexOf(':') + 1);
  const name = textField(fields.name);
  const agent: Agent = {
    name: name ? folders + name : fileName,
    file,
    description: textField(fields.description) ?? textField(fields['when-to-use']),
    tools: fields.tools == null ? null : listField(fields.tools),
    model: textField(fields.model),
    preloadedSkills: listField(fields.skills),
  };
  definitions.set(agent, definition);
  return agent;
}

interface Configuration {
  file: string;
  value: unknown;
}

/** The default file, and whatever the manifest gives as paths or inline. */
function configurations(root: string, defaultFile: string, declared: unknown): Configuration[] {
  const entries = [defaultFile, declared].flat();
  const files = new Set(entries.flatMap((entry) => (typeof entry === 'string' ? [resolve(root, entry)] : [])));
  return [
    ...[...files].map((file) => ({ file, value: tryReadJson(file) })),
    ...entries.filter(isRecord).map((value) => ({ file: join(root, MANIFEST), value })),
  ];
}

function unwrapped(value: unknown, key: string): [string, unknown][] {
  const inner = isRecord(value) && isRecord(value[key]) ? value[key] : value;
  return isRecord(inner) ? Object.entries(inner) : [];
}

function commandOf(handler: Record<string, unknown>): string {
  const words = [handler.command ?? handler.url ?? `(${String(handler.type)})`, handler.args ?? []].flat();
  if (handler.headersHelper) words.push('with headers from', handler.headersHelper);
  return words.map(String).join(' ');
}

export function hooksIn({ file, value }: Configuration): Hook[] {
  return unwrapped(value, 'hooks').flatMap(([event, groups]) =>
    [groups]
      .flat()
      .filter(isRecord)
      .flatMap((group) =>
        [group.hooks]
          .flat()
          .filter(isRecord)
          .map((handler) => ({
            event,
            matcher: textField(group.matcher),
            type: String(handler.type),
            command: commandOf(handler),
            file,
          })),
      ),
  );
}

export function serversIn(value: unknown, kind: Server['kind'], key: string): Server[] {
  return unwrapped(value, key).flatMap(([name, server]) =>
    isRecord(server) ? [{ kind, name, command: commandOf(server) }] : [],
  );
}

function readServers(root: string, manifest: Record<string, unknown>): Server[] {
  const named = (kind: Server['kind'], file: string, key: string): Server[] =>
    configurations(root, file, manifest[key]).flatMap(({ value }) => serversIn(value, kind, key));
  const declared = isRecord(manifest.experimental) ? manifest.experimental.monitors : manifest.monitors;
  const monitors = configurations(root, 'monitors/monitors.json', declared)
    .flatMap(({ value }) => [value].flat().filter(isRecord))
    .map((monitor): Server => ({ kind: 'monitor', name: String(monitor.name), command: commandOf(monitor) }));
  return [...named('mcp', '.mcp.json', 'mcpServers'), ...named('lsp', '.lsp.json', 'lspServers'), ...monitors];
}

function dependencyName(entry: unknown): string[] {
  if (typeof entry === 'string') return [entry];
  if (!isRecord(entry) || typeof entry.name !== 'string') return [];
  return [typeof entry.marketplace === 'string' ? `${entry.name}@${entry.marketplace}` : entry.name];
}
