import { basename, dirname, join } from 'node:path';
import type { Agent, Plugin, Skill } from '../../model/plugin.ts';
import { isResultFolder } from '../../suite/passed-over.ts';
import { listIfReadable, walkFiles } from '../../system/files.ts';
import { isDirectory, isFile, outermost, relativePath, statOf } from '../../system/paths.ts';
import { readDefinition } from '../../target/header.ts';
import { hasManifest, holdsSkill } from '../../target/plugin.ts';
import { fault, type RuleViolation } from './table.ts';

export function missingSkillFile(dir: string, host = 'Claude Code'): RuleViolation {
  const other = listIfReadable(dir).find(({ name }) => name !== 'SKILL.md' && /^skills?\.md(\.txt)?$/i.test(name));
  const fix = 'Create it, or give the folder that holds it.';
  if (!other)
    return fault('MISSING_SKILL_MD', { file: join(dir, 'SKILL.md') }, 'There is no SKILL.md in this folder.', fix);
  const message = `${host} looks for SKILL.md, in capitals, and does not load ${other.name}.`;
  return fault('MISSING_SKILL_MD', { file: join(dir, other.name) }, message, 'Rename it to SKILL.md.');
}

/** Skills under `skills/` that never load. `isCheckedApart` says of a folder that something else loads it. */
export function unloadedSkills(
  plugin: Plugin,
  isCheckedApart: (dir: string) => boolean,
  host = 'Claude Code',
): RuleViolation[] {
  const folder = join(plugin.root, 'skills');
  const loaded = new Set(plugin.skills.map(({ dir }) => dir));
  const others = listIfReadable(folder)
    .map(({ name }) => join(folder, name))
    .filter((path) => !loaded.has(path) && !loaded.has(folder) && !isSetAside(path));
  return others.flatMap((path) => {
    if (!isDirectory(path)) {
      const [message, fix] = whyNoFolder(path) ?? [];
      return message && fix ? [fault('SKILL_NOT_LOADED', { file: path }, message, fix)] : [];
    }
    const missing = missingSkillFile(path, host);
    if (statOf(missing.file)) return [missing];
    const below = skillsBelow(path);
    if (below.length === 0) return misnamedDefinition(plugin, path, host);
    return below.filter((dir) => !loaded.has(dir) && !isCheckedApart(dir)).map((dir) => nested(plugin, dir));
  });
}

/** What such a folder holds is not meant to load. */
function isSetAside(path: string): boolean {
  return /^[._]|^archived?$/.test(basename(path)) || isResultFolder(path);
}

/** Null for a file under `skills/` that was never meant as a skill. */
function whyNoFolder(path: string): [message: string, fix: string] | null {
  const stat = statOf(path);
  if (!stat)
    return ['This link leads nowhere, so the skill is not loaded.', 'Point it at a folder that exists, or remove it.'];
  // Where git cannot make links, it writes the link's target into a file.
  const target = stat.isFile() && stat.size <= 300 ? readDefinition(path).text : '';
  if (/^\.\.?\/.+$/.test(target) && holdsSkill(join(dirname(path), target))) {
    const fix = 'Restore the link, or move the skill here.';
    return ['This is a link that was checked out as a text file, so the skill is not loaded.', fix];
  }
  if (!path.endsWith('.md') || /^readme/i.test(basename(path)) || !readDefinition(path).fields.description) return null;
  return ['A single file under skills/ is not loaded.', `Move it to skills/${basename(path, '.md')}/SKILL.md.`];
}

/** A folder without a SKILL.md may only hold shared references, unless one of its files says that it is this skill. */
function misnamedDefinition({ kind, root }: Plugin, dir: string, host: string): RuleViolation[] {
  const isDefinition = (name: string): boolean =>
    /^skill\.(json|ya?ml)$/i.test(name) ||
    (name.endsWith('.md') && isFile(join(dir, name)) && readDefinition(join(dir, name)).fields.name === basename(dir));
  const other = listIfReadable(dir).find(({ name }) => isDefinition(name))?.name;
  if (!other) return [];
  const fix = other.endsWith('.md')
    ? 'Rename it to SKILL.md.'
    : 'Write a SKILL.md, with the name and description as its frontmatter.';
  // Without a manifest, the folder may be meant for another tool.
  const impact = kind === 'project' || hasManifest(root) ? 'broken' : 'portability';
  const message = `${host} loads only SKILL.md, and not ${other}.`;
  return [fault('SKILL_NOT_LOADED', { file: join(dir, other) }, message, fix, impact)];
}

export function skillsBelow(folder: string): string[] {
  const skip = (_: string, name: string): boolean => name === 'node_modules' || name.startsWith('.');
  const files = walkFiles(folder, { skip, onUnreadable: () => {} });
  return outermost(files.flatMap(({ path }) => (basename(path) === 'SKILL.md' ? dirname(path) : [])));
}

function nested({ root, kind, manifest }: Plugin, dir: string): RuleViolation {
  const listed = kind === 'plugin' ? `, or add "./${relativePath(root, dirname(dir))}" to "skills" in plugin.json` : '';
  // A manifest that picks its skills may leave some out on purpose.
  const impact = Array.isArray(manifest.skills) ? 'style' : 'broken';
  const message = 'This skill is nested too deep under skills/, and is not loaded.';
  const fix = `Move it to skills/${basename(dir)}${listed}.`;
  return fault('SKILL_NOT_LOADED', { file: join(dir, 'SKILL.md') }, message, fix, impact);
}

export function collisions(plugin: Plugin, parts: (Skill | Agent)[]): RuleViolation[] {
  const first = new Map<string, string>();
  return parts.flatMap(({ name, file }) => {
    const other = first.get(name);
    if (!other) first.set(name, file);
    // A project's skills keep the characters that a plugin turns into hyphens.
    if (!other || (plugin.kind === 'project' && /[^ -~]/.test(basename(dirname(file))))) return [];
    const message = `This and ${relativePath(plugin.root, other)} are both registered as "${name}", so one of them vanishes.`;
    return fault('NAME_COLLISION', { file }, message, 'Rename one, in ASCII letters, digits and hyphens.');
  });
}
