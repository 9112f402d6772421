import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import type { Plugin } from '../../model/plugin.ts';
import type { Place } from '../../model/problem.ts';
import { currentCaller } from '../../system/caller.ts';
import { repositoryRoot } from '../../system/git.ts';
import { globalIgnoreFile, ignoreTest, mayBeTracked } from '../../system/git-ignore.ts';
import { isFile, isWithin, realPath, relativePath } from '../../system/paths.ts';
import { MARKETPLACE } from '../../target/dependencies.ts';
import { readDefinition } from '../../target/header.ts';
import { ownAgents, withinProject } from '../../target/locate.ts';
import { hasManifest, MANIFEST } from '../../target/plugin.ts';
import { INSTALLED_LATER } from './script.ts';
import { lineAt } from './source.ts';
import { fault, type RuleViolation } from './table.ts';

const BELOW_ROOT = /\$\{?CLAUDE_PLUGIN_ROOT\}?(?:\\?")?(\/[^\s"'`),;:|\\]*)/g;

/** What an install copies: whatever lies inside the plugin and reaches its repository. */
export interface Install {
  /** Whether git's rules ignore a path. If there is no such file, something makes it later. */
  isIgnored(path: string): boolean;
  /** The finding, if a file that the author has does not reach a user. */
  check(path: string, place: () => Place): RuleViolation[];
}

export function installOf({ root }: Plugin): Install {
  const top = repositoryRoot(root);
  const test = top && ignoreTest(top, globalIgnoreFile(currentCaller().env));
  // A plugin that is ignored whole is not published through this repository.
  const isIgnored = test && !test(root) ? test : () => false;
  const isPlugin = hasManifest(root);
  const check: Install['check'] = (path, place) => {
    if (!isPlugin) return [];
    const lost = (why: string, fix: string): RuleViolation[] => {
      const message = `${relativePath(root, path)} ${why}, so those who install the plugin do not get it.`;
      return [fault('FILE_NOT_INSTALLED', place(), message, fix)];
    };
    if (!path.startsWith(root + sep) && !isWithin(root, path))
      return lost('lies outside the plugin', 'Move it into the plugin.');
    if (!top || !isIgnored(path) || INSTALLED_LATER.test(relativePath(root, path)) || mayBeTracked(top, path))
      return [];
    return lost('is ignored by git', 'Take it out of .gitignore, and commit it.');
  };
  return { isIgnored, check };
}

/** The files that Claude Code loads from a plugin, and those that its hooks and servers name. */
export function checkInstall(plugin: Plugin, install: Install): RuleViolation[] {
  const { root, manifest, skills, hooks } = plugin;
  const declared = [manifest.mcpServers, manifest.lspServers].flat().filter((each) => typeof each === 'string');
  const configurations = [MANIFEST, '.mcp.json', '.lsp.json', ...declared, ...hooks.map(({ file }) => file)];
  const files = [...new Set(configurations.map((file) => resolve(root, file)))].filter(existsSync);
  const loaded = [...files, ...[...skills, ...ownAgents(plugin)].map(({ file }) => file)];
  const named = files.flatMap((file) => {
    const { text } = readDefinition(file);
    return [...text.matchAll(BELOW_ROOT)].flatMap(({ 1: below = '', index }) =>
      existsSync(join(root, below))
        ? install.check(join(root, below), () => ({ file, line: lineAt(text, index) }))
        : [],
    );
  });
  return [...loaded.flatMap((file) => install.check(file, () => ({ file }))), ...named, ...linksOut(root, loaded)];
}

/** An install copies what a link leads to only from inside the marketplace. */
function linksOut(root: string, files: string[]): RuleViolation[] {
  if (!hasManifest(root)) return [];
  const top = realPath(withinProject(root).find((folder) => isFile(join(folder, MARKETPLACE))) ?? root);
  const message = 'A link leads this out of the plugin and its marketplace, so an install leaves it out.';
  return files
    .filter((file) => !realPath(file).startsWith(top + sep))
    .map((file) => fault('FILE_NOT_INSTALLED', { file }, message, 'Put the files themselves in place of the link.'));
}
