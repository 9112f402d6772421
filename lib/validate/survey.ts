import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Agent, Plugin } from '../model/plugin.ts';
import { listIfReadable } from '../system/files.ts';
import { ancestors, isDirectory, isFile, isWithin, realPath } from '../system/paths.ts';
import { MARKETPLACE } from '../target/dependencies.ts';
import { linkedCopies } from '../target/linked-copies.ts';
import type { Targets } from '../target/locate.ts';
import { definitionOf, hasManifest, holdsSkill, MANIFEST } from '../target/plugin.ts';
import { checkMarketplace, type Marketplace } from './rules/marketplace.ts';

/** What some paths hold. */
export interface Survey {
  plugins: Plugin[];
  marketplaces: ({ root: string } & Marketplace)[];
  /** Projects' settings files, which may hold hooks. */
  settings: string[];
  /** Whether a file lies at or below one of the paths, or in a plugin that a marketplace there lists, and repeats no other. */
  holds(file: string): boolean;
}

/** Inputs of tests are often faulty on purpose. */
const NOT_SEARCHED = /^(node_modules|__pycache__|fixtures?|__fixtures__|testdata|evals|\..*)$/;
/** Skills in these show how one is written, or are a test's input. */
const SAMPLES = /^[._]*(tests?|examples?|samples?|([\w-]+-)?templates?|archived?)_*$/;
const SITE = /^(docs?|documentation|(web)?site|wiki|content|pages)$/i;
/** Where other hosts look for a project's skills. Whatever else is there is theirs. */
const OTHER_HOSTS = ['.agents', '.github'];
const SETTINGS = ['settings.json', 'settings.local.json'];

/** Finds the marketplaces, plugins and loose skills at, around and below some real paths. */
export function survey(paths: string[], targets: Targets, skip = (_folder: string) => false): Survey {
  const plugins = new Set<Plugin>();
  const marketplaces: Survey['marketplaces'] = [];
  const settings = new Set<string>();
  const scope = new Set(paths);
  const visited = new Set<string>();
  const loaded = new Set<string | null>();
  const add = (plugin: Plugin | null): void => {
    if (!plugin || plugins.has(plugin)) return;
    plugins.add(plugin);
    for (const { dir } of plugin.skills) loaded.add(dir);
  };
  const visit = (folder: string): void => {
    if (visited.has(folder) || loaded.has(folder)) return;
    visited.add(folder);
    if (basename(folder) === '.claude') for (const name of SETTINGS) settings.add(join(folder, name));
    const isOtherHost = OTHER_HOSTS.includes(basename(folder)) && !isFile(join(folder, MANIFEST));
    const found = isOtherHost ? null : targets.at(folder);
    const plugin = found && !scope.has(folder) && isPages(found) ? null : found;
    add(plugin);
    const marketplace = isFile(join(folder, MARKETPLACE)) ? checkMarketplace(folder) : null;
    if (marketplace) marketplaces.push({ root: folder, ...marketplace });
    if (marketplace?.local) {
      for (const each of marketplace.local.plugins.map(realPath)) {
        scope.add(each);
        visit(each);
      }
      marketplace.local.skills.forEach(visit);
    }
    // Without a manifest, skills/ may be a plain collection, so what it would not load as a plugin is a loose skill.
    const isClosed = marketplace
      ? Boolean(marketplace.local?.plugins.length)
      : plugin && (plugin.kind !== 'plugin' || isFile(join(folder, MANIFEST)));
    for (const entry of listIfReadable(folder)) {
      const isHost = entry.name === '.claude' || OTHER_HOSTS.includes(entry.name);
      if (!isHost && (isClosed || NOT_SEARCHED.test(entry.name))) continue;
      const child = join(folder, entry.name);
      const isPart = (plugin || isOtherHost) && ['agents', 'commands', 'hooks'].includes(entry.name);
      const isLinked = entry.isSymbolicLink() && (holdsSkill(child) || (isOtherHost && entry.name === 'skills'));
      if (!isPart && !skip(child) && (entry.isDirectory() || isLinked)) visit(child);
    }
  };
  for (const path of paths) {
    const folder = isDirectory(path) ? path : dirname(path);
    const around = targets.enclosing(folder);
    const isInside = around && around.root !== path && holdsPartOf(around, path);
    if (isInside) add(around);
    if (basename(path) === 'marketplace.json') visit(dirname(folder));
    else if (folder === path && !(isInside && isFile(join(around.root, MANIFEST)))) visit(path);
    else if (basename(path) === 'SKILL.md') visit(folder);
    else if (basename(folder) === '.claude' && SETTINGS.includes(basename(path))) settings.add(path);
  }
  const copies = linkedCopies(
    [...plugins].flatMap(({ skills }) => skills.map(({ file }) => file)),
    targets,
  );
  const held = new Map<string, boolean>();
  const holds = (file: string): boolean => {
    if (copies.has(file)) return false;
    if (scope.has(file)) return true;
    const parent = dirname(file);
    const answer = held.get(parent) ?? (parent !== file && holds(parent));
    held.set(parent, answer);
    return answer;
  };
  const isCopy = ({ kind, root }: Plugin): boolean => kind === 'skill' && copies.has(join(root, 'SKILL.md'));
  return {
    plugins: [...plugins].filter((each) => !isCopy(each)),
    marketplaces,
    settings: [...settings].filter(isFile),
    holds,
  };
}

/** A site or a program has folders called agents/ and commands/ too. With no manifest, it takes more to be a plugin. */
function isPages({ kind, root, skills, agents, hooks }: Plugin): boolean {
  if (kind !== 'plugin' || hasManifest(root) || hooks.length > 0 || skills.some(({ dir }) => dir)) return false;
  const isNamed = (agent: Agent): boolean => Boolean(agent.description && definitionOf(agent).fields.name);
  return SITE.test(basename(root)) || SITE.test(basename(dirname(root))) || !agents.some(isNamed);
}

/** The skills below some paths that no target of the survey loads, such as those in skills/.extra or .cursor/skills. */
export function skillsLeftOut(paths: string[], { plugins }: Survey, skip: (folder: string) => boolean): string[] {
  const loaded = new Set(
    plugins.flatMap(({ root, skills }) => skills.flatMap(({ dir }) => (dir && dir !== root ? dir : []))),
  );
  const roots = new Set(plugins.map(({ root }) => root));
  const below = (folder: string): string[] => {
    const isSkill = holdsSkill(folder);
    const children = listIfReadable(folder).flatMap((entry) => {
      const { name } = entry;
      const child = join(folder, name);
      // What else a skill's folder holds is its own material.
      if (loaded.has(child) || !entry.isDirectory() || (isSkill && name !== 'skills') || skip(child)) return [];
      const isOfSkills = basename(folder) === 'skills' || isDirectory(join(child, 'skills'));
      const isPassedOver = name.startsWith('.') ? !isOfSkills : NOT_SEARCHED.test(name);
      return isPassedOver || SAMPLES.test(name) ? [] : below(child);
    });
    // A link repeats a file that is checked where it lies.
    const isOwn = isSkill && !lstatSync(join(folder, 'SKILL.md')).isSymbolicLink();
    return isOwn && !roots.has(folder) ? [folder, ...children] : children;
  };
  return [...new Set(paths.filter((path) => !loaded.has(path)).flatMap(below))];
}

/** Whether a path inside a target is, or holds, something that the target loads or would be expected to. */
function holdsPartOf(plugin: Plugin, path: string): boolean {
  const files = [...plugin.skills, ...plugin.agents, ...plugin.hooks].map(({ file }) => file);
  const own = ['skills', 'hooks', '.claude-plugin', '.mcp.json', '.lsp.json'].map((name) => join(plugin.root, name));
  return ancestors(path).some((each) => own.includes(each)) || files.some((file) => isWithin(path, file));
}
