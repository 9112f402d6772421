import { basename, dirname, join } from 'node:path';
import type { Plugin } from '../../model/plugin.ts';
import { type Document, isRecord } from '../../system/documents.ts';
import { listIfReadable, tryReadJson } from '../../system/files.ts';
import { isFile, isWithin, relativePath } from '../../system/paths.ts';
import { closest, plural } from '../../system/text.ts';
import { readDefinition } from '../header.ts';
import { hasManifest, holdsSkill, MANIFEST } from '../plugin.ts';
import { placeIn } from './json-file.ts';
import { type Fault, fault } from './table.ts';

const PARTS = ['skills', 'agents', 'commands'] as const;
type Part = (typeof PARTS)[number];

/** What a plugin may offer beside the parts that we read. */
const OTHER_PARTS = ['output-styles', 'bin', 'themes', 'workflows', 'settings.json', 'hooks', '.mcp.json'];
const METADATA_KEYS = /^(\$schema|name|displayName|version|description|author|homepage|repository|license|keywords)$/;

/** Parts that Claude Code never sees, because of where they are or what their file is called. */
export function misplacedParts(plugin: Plugin, isCheckedApart: (dir: string) => boolean): Fault[] {
  const { kind, root } = plugin;
  if (kind === 'plugin' && !hasManifest(root)) return misplacedManifest(root);
  return [
    ...PARTS.flatMap((part) => misplacedFolders(plugin, part, isCheckedApart)),
    ...wrongExtensions(root),
    ...(kind === 'plugin' ? misplacedServers(plugin) : []),
  ];
}

function loadedFiles({ skills, agents }: Plugin, part: Part): string[] {
  const parts = part === 'agents' ? agents : skills.filter(({ dir }) => (part === 'skills') === (dir !== null));
  return parts.map(({ file }) => file);
}

/** The files in a folder that would load if the folder were the part's own. */
function definitionsIn(folder: string, part: Part): string[] {
  const paths = listIfReadable(folder).map(({ name }) => join(folder, name));
  if (part === 'skills') return [folder, ...paths].filter(holdsSkill).map((dir) => join(dir, 'SKILL.md'));
  return paths.filter((path) => path.endsWith('.md') && isFile(path) && readDefinition(path).fields.description);
}

function misplacedFolders(plugin: Plugin, part: Part, isCheckedApart: (dir: string) => boolean): Fault[] {
  const { root } = plugin;
  // Beside parts that do load, a second folder is another tool's.
  if (loadedFiles(plugin, part).length > 0) return [];
  const misspelt = listIfReadable(root).filter(
    ({ name }) => name !== part && !/^[._]/.test(name) && name.length <= part.length && closest(name, [part]),
  );
  const all = new Set([...plugin.skills, ...plugin.agents].map(({ file }) => file));
  return [join('.claude-plugin', part), ...misspelt.map(({ name }) => name)].flatMap((folder) => {
    const [file] = definitionsIn(join(root, folder), part).filter(
      (each) => !all.has(each) && !isCheckedApart(dirname(each)),
    );
    if (!file) return [];
    const message = `Claude Code does not look in ${folder}/, so no ${part.slice(0, -1)} there is loaded.`;
    const fix = folder.startsWith('.')
      ? `Move ${part}/ up to the plugin's root, beside .claude-plugin/.`
      : `Rename the folder to ${part}.`;
    return fault('PART_MISPLACED', { file }, message, fix);
  });
}

function wrongExtensions(root: string): Fault[] {
  return ['agents', 'commands'].flatMap((part) =>
    listIfReadable(join(root, part)).flatMap(({ name }) => {
      const [file, right] = [join(root, part, name), name.replace(/(\.md)?\.(txt|markdown|mdx)$/i, '.md')];
      if (isFile(join(root, part, right)) || !isFile(file) || !readDefinition(file).fields.description) return [];
      return fault(
        'PART_MISPLACED',
        { file },
        `Claude Code loads only .md files from ${part}/.`,
        `Rename it to ${right}.`,
      );
    }),
  );
}

function misplacedServers({ root, servers, manifest }: Plugin): Fault[] {
  if (servers.some(({ kind }) => kind === 'mcp') || 'mcpServers' in manifest || isFile(join(root, '.mcp.json')))
    return [];
  return ['mcp.json', '.claude-plugin/.mcp.json', '.claude-plugin/mcp.json'].flatMap((path) => {
    const value = tryReadJson(join(root, path));
    if (!isRecord(value) || !isRecord(value.mcpServers)) return [];
    // Other hosts do read an mcp.json in the root.
    const isOurs = path !== 'mcp.json' || JSON.stringify(value).includes('CLAUDE_PLUGIN_ROOT');
    const message = 'Claude Code does not read this file, so none of its servers load.';
    return fault(
      'PART_MISPLACED',
      { file: join(root, path) },
      message,
      "Move it to .mcp.json in the plugin's root.",
      isOurs ? 'broken' : 'portability',
    );
  });
}

/** Only a warning: the plugin loads without it, and other hosts do read a plugin.json in the root. */
function misplacedManifest(root: string): Fault[] {
  const message =
    'Claude Code does not read this file. It names the plugin after its folder, and loads only the default folders.';
  return ['plugin.json', 'claude-plugin/plugin.json', '.claude_plugin/plugin.json', '.claude/plugin.json']
    .map((path) => join(root, path))
    .filter(isFile)
    .map((file) =>
      fault(
        'PART_MISPLACED',
        { file },
        message,
        'For Claude Code, put it at .claude-plugin/plugin.json.',
        'portability',
      ),
    );
}

export function emptyPlugin({ root, manifest, skills, agents, hooks, servers }: Plugin): Fault[] {
  const offersMore =
    Object.keys(manifest).some((key) => !METADATA_KEYS.test(key)) ||
    listIfReadable(root).some(({ name }) => [...OTHER_PARTS, 'skills'].includes(name));
  if (!hasManifest(root) || offersMore || [skills, agents, hooks, servers].some((parts) => parts.length > 0)) return [];
  const fix =
    "Put skills/, agents/, commands/ and hooks/ in the plugin's root. What is in .claude/ is not part of the plugin.";
  return [
    fault('PLUGIN_EMPTY', { file: join(root, MANIFEST) }, 'Claude Code finds nothing to load in this plugin.', fix),
  ];
}

/** `agents` and `commands` in a manifest replace the default folder, where `skills` adds to it. */
export function hiddenByManifest(plugin: Plugin, manifest: Document): Fault[] {
  return (['agents', 'commands'] as const).flatMap((part) => {
    const folder = join(plugin.root, part);
    const loaded = loadedFiles(plugin, part);
    if (!(part in plugin.manifest) || loaded.length === 0) return [];
    const all = definitionsIn(folder, part);
    const hidden = all.filter((file) => !loaded.includes(file));
    const [first] = hidden;
    const names = new Set(loaded.map((file) => basename(file)));
    // A copy of the same name elsewhere is Claude Code's version of another tool's file.
    if (!first || hidden.every((file) => names.has(basename(file)))) return [];
    const isChosen = loaded.some((file) => isWithin(folder, file)) || all.some((file) => names.has(basename(file)));
    const others = hidden.length > 1 ? ` and ${plural(hidden.length - 1, 'other')} are` : ' is';
    const message = `"${part}" replaces the folder ${part}/, so ${relativePath(plugin.root, first)}${others} not loaded.`;
    return fault(
      'MANIFEST_HIDES_FOLDER',
      placeIn(manifest, part),
      message,
      `List each file that should load.`,
      isChosen ? 'style' : 'broken',
    );
  });
}
