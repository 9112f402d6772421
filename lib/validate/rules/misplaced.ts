import { dirname, join, resolve } from 'node:path';
import type { Plugin } from '../../model/plugin.ts';
import { isRecord, valueAt } from '../../system/documents.ts';
import { listIfReadable, tryReadJson } from '../../system/files.ts';
import { isDirectory, isFile, isWithin } from '../../system/paths.ts';
import { readDefinition } from '../../target/header.ts';
import { hasManifest, holdsSkill, MANIFEST } from '../../target/plugin.ts';
import { fault, type RuleViolation } from './table.ts';

const PARTS = ['skills', 'agents', 'commands'] as const;
type Part = (typeof PARTS)[number];

/** What a plugin may offer beside the parts that we read. */
const OTHER_PARTS = ['settings.json', '.mcp.json'];
const METADATA_KEYS = /^(\$schema|name|displayName|version|description|author|homepage|repository|license|keywords)$/;

/** Parts that Claude Code never sees, because of where they are or what their file is called. */
export function misplacedParts(plugin: Plugin, isCheckedApart: (dir: string) => boolean): RuleViolation[] {
  const { kind, root } = plugin;
  if (kind === 'plugin' && !hasManifest(root)) return misplacedManifest(root);
  return [
    ...PARTS.flatMap((part) => misplacedFolders(plugin, part, isCheckedApart)),
    ...wrongExtensions(root),
    ...(kind === 'plugin' ? misplacedServers(plugin) : misplacedInProject(root)),
  ];
}

/** Unless it is sure, the file may be another tool's. */
function misplaced(file: string, message: string, fix: string, isSure = false): RuleViolation {
  return fault('PART_MISPLACED', { file }, message, fix, isSure ? 'broken' : 'portability');
}

export function loadedFiles({ skills, agents }: Plugin, part: Part): string[] {
  const parts = part === 'agents' ? agents : skills.filter(({ dir }) => (part === 'skills') === (dir !== null));
  return parts.map(({ file }) => file);
}

/** The files in a folder that would load if the folder were the part's own. */
export function definitionsIn(folder: string, part: Part): string[] {
  const paths = listIfReadable(folder).map(({ name }) => join(folder, name));
  if (part === 'skills') return [folder, ...paths].filter(holdsSkill).map((dir) => join(dir, 'SKILL.md'));
  return paths.filter((path) => path.endsWith('.md') && isFile(path) && readDefinition(path).fields.description);
}

function misplacedFolders(plugin: Plugin, part: Part, isCheckedApart: (dir: string) => boolean): RuleViolation[] {
  const { root } = plugin;
  // Beside parts that do load, a second folder is another tool's.
  if (loadedFiles(plugin, part).length > 0) return [];
  const misspelt = listIfReadable(root).filter(
    ({ name }) => name !== part && [part, part.slice(0, -1)].includes(name.toLowerCase()),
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
    // OpenCode's folders have the singular names, and may stand beside a plugin that is complete.
    const isSure = folder.startsWith('.') || plugin.kind === 'project' || all.size === 0;
    return misplaced(file, message, fix, isSure);
  });
}

function wrongExtensions(root: string): RuleViolation[] {
  return ['agents', 'commands'].flatMap((part) =>
    listIfReadable(join(root, part)).flatMap(({ name }) => {
      const [file, right] = [join(root, part, name), name.replace(/(\.md)?\.(txt|markdown|mdx|ya?ml)$/i, '.md')];
      if (isFile(join(root, part, right)) || !isFile(file) || !/^description:/m.test(readDefinition(file).text))
        return [];
      // Other tools and documentation sites have the other extensions.
      const isSure = /\.(txt|markdown)$/i.test(name);
      const fix = /\.ya?ml$/i.test(name)
        ? `Write ${right}, with the settings as its frontmatter.`
        : `Rename it to ${right}.`;
      return misplaced(file, `Claude Code loads only .md files from ${part}/.`, fix, isSure);
    }),
  );
}

/** A project's hooks and servers do not go where a plugin's do. An installer or a manifest may still use these files. */
function misplacedInProject(root: string): RuleViolation[] {
  if (hasManifest(dirname(root))) return [];
  const holds = (path: string, key: string): boolean => isRecord(valueAt(tryReadJson(join(root, path)), [key]));
  const unread = (paths: string[], key: string, right: string): RuleViolation[] => {
    const files = holds(right, key) ? [] : paths.filter((path) => holds(path, key)).map((path) => join(root, path));
    const fix = `Move "${key}" to ${join('.claude', right)}.`;
    return files.map((file) => misplaced(file, 'Claude Code does not read this file in a project.', fix));
  };
  return [
    ...unread(['hooks.json', 'hooks/hooks.json'], 'hooks', 'settings.json'),
    ...unread(['mcp.json', '.mcp.json'], 'mcpServers', '../.mcp.json'),
  ];
}

function misplacedServers({ root, servers, manifest }: Plugin): RuleViolation[] {
  if (servers.some(({ kind }) => kind === 'mcp') || 'mcpServers' in manifest) return [];
  return ['mcp.json', '.claude-plugin/.mcp.json', '.claude-plugin/mcp.json'].flatMap((path) => {
    const value = tryReadJson(join(root, path));
    if (!isRecord(value) || !isRecord(value.mcpServers) || Object.keys(value.mcpServers).length === 0) return [];
    // Other hosts do read an mcp.json in the root.
    const isOurs = path !== 'mcp.json' || JSON.stringify(value).includes('CLAUDE_PLUGIN_ROOT');
    const message = 'Claude Code does not read this file, so none of its servers load.';
    return misplaced(join(root, path), message, "Move it to .mcp.json in the plugin's root.", isOurs);
  });
}

/** Other hosts read a plugin.json in the root. Claude Code loses nothing by it, unless it gives a path of its own. */
function saysMore(root: string): boolean {
  const manifest = tryReadJson(join(root, 'plugin.json'));
  if (!isRecord(manifest)) return false;
  const isElsewhere = (part: string): boolean =>
    [manifest[part] ?? []].flat().some((path) => !isWithin(join(root, part), resolve(root, String(path))));
  return [...PARTS, 'hooks'].some(isElsewhere);
}

/** Only a warning, since the plugin loads without it. */
function misplacedManifest(root: string): RuleViolation[] {
  const message =
    'Claude Code does not read this file, so the plugin is named after its folder and only the default folders load.';
  const folders = [...(saysMore(root) ? ['.'] : []), 'claude-plugin', '.claude_plugin', '.claude'];
  const files = folders.map((folder) => join(root, folder, 'plugin.json')).filter(isFile);
  return files.map((file) => misplaced(file, message, 'For Claude Code, put it at .claude-plugin/plugin.json.'));
}

export function emptyPlugin({ root, manifest, skills, agents, hooks, servers }: Plugin): RuleViolation[] {
  const offersMore =
    Object.keys(manifest).some((key) => !METADATA_KEYS.test(key)) ||
    // Any other folder may hold what another plugin installs.
    listIfReadable(root).some(
      ({ name }) => OTHER_PARTS.includes(name) || (!name.startsWith('.') && isDirectory(join(root, name))),
    );
  if (!hasManifest(root) || offersMore || [skills, agents, hooks, servers].some((parts) => parts.length > 0)) return [];
  const fix =
    "Put skills/, agents/, commands/ and hooks/ in the plugin's root. What is in .claude/ is not part of the plugin.";
  return [
    fault('PLUGIN_EMPTY', { file: join(root, MANIFEST) }, 'Claude Code finds nothing to load in this plugin.', fix),
  ];
}
