import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Plugin } from '../../model/plugin.ts';
import { walkFiles } from '../../system/files.ts';
import { ancestors, isFile, isWithin, realPath, statOf } from '../../system/paths.ts';
import { readDefinition } from '../../target/header.ts';
import { NEVER_SEARCHED } from '../passed-over.ts';

/** The folders that the Agent Skills specification gives a skill. */
const SKILL_FOLDERS = ['references', 'scripts', 'assets'];
/** A shorter text, such as "See above.", stands in other files by chance. */
const MIN_COPIED_LENGTH = 15;
const MAX_COPY_BYTES = 2 * 1024 * 1024;

/**
 * Tells whether a path in the repository is the target's source, a link to it, or a copy of it. A baseline that read
 * any of these would no longer be without the target.
 */
export function sourceTest(target: Plugin, repository: string): (path: string) => boolean {
  const parts = new Set(partsOf(target, repository).map(realPath));
  const names = new Set(target.skills.flatMap(({ name, alias }) => [name, alias ?? name]));
  const texts = instructionsOf(target, [...parts]);
  const isSameSkill = (folder: string): boolean =>
    isFile(join(folder, 'SKILL.md')) &&
    (names.has(basename(folder)) || names.has(String(readDefinition(join(folder, 'SKILL.md')).fields.name)));
  const isPackage = (path: string): boolean => names.has(/^(.*)\.(skill|zip)$/.exec(basename(path))?.[1] ?? '');
  const holdsCopy = (path: string): boolean => {
    const stat = statOf(path);
    if (!stat?.isFile() || stat.size > MAX_COPY_BYTES) return false;
    const content = squeezed(readFileSync(path, 'utf8'));
    return texts.some((text) => content.includes(text));
  };
  return (path) =>
    ancestors(realPath(path)).some((each) => parts.has(each)) ||
    isSameSkill(path) ||
    isPackage(path) ||
    holdsCopy(path);
}

/** A target with a folder of its own goes whole. Where it is the repository itself, only its parts do. */
function partsOf(target: Plugin, repository: string): string[] {
  const { root, skills, agents, hooks } = target;
  const files = [...skills, ...agents, ...hooks].map(({ file }) => file);
  // A part may be a link to a folder elsewhere in the repository.
  const folders = skills.flatMap(({ dir }) => (dir && dir !== repository ? dir : []));
  if (!isWithin(root, repository)) return [root, ...files, ...folders];
  const definitions = files.map((file) => readDefinition(file).text).join('\n');
  const named = [...definitions.matchAll(/\$\{?CLAUDE_(?:PLUGIN_ROOT|SKILL_DIR)\}?\\?"?\/([\w./-]*\w)/g)];
  const own = skills.filter(({ dir }) => dir === repository).flatMap(({ file }) => filesOfRootSkill(file));
  return [...files, ...folders, ...own, ...named.map((match) => join(root, match[1] ?? ''))];
}

function filesOfRootSkill(file: string): string[] {
  const links = [...readDefinition(file).body.matchAll(/\]\(([\w./-]+\.md)/g)].map((match) => match[1] ?? '');
  return [...SKILL_FOLDERS, ...links].map((path) => join(dirname(file), path));
}

/** The bodies of the target's Markdown, as another host's rules file or a bundle would repeat them. */
function instructionsOf(target: Plugin, parts: string[]): string[] {
  const skip = (_: string, name: string): boolean => NEVER_SEARCHED.has(name) || name === 'evals';
  const references = target.skills
    .flatMap(({ dir }) =>
      dir && parts.includes(realPath(dir)) ? walkFiles(dir, { skip, onUnreadable: () => {} }) : [],
    )
    .map(({ path }) => path)
    .filter((path) => /\.md$/i.test(path) && !/^(licen[sc]e|readme|changelog)/i.test(basename(path)));
  const files = new Set([...[...target.skills, ...target.agents].map(({ file }) => file), ...references]);
  return [...files]
    .map((file) => squeezed(readDefinition(file).body))
    .filter((text) => text.length >= MIN_COPIED_LENGTH);
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
