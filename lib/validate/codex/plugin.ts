import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Plugin, Skill } from '../../model/plugin.ts';
import { listIfReadable } from '../../system/files.ts';
import { isDirectory, relativePath } from '../../system/paths.ts';
import { plural } from '../../system/text.ts';
import { ownAgents } from '../../target/locate.ts';
import { skillAt } from '../../target/plugin.ts';
import { type Install, installOf } from '../rules/install.ts';
import { missingSkillFile, skillsBelow, unloadedSkills } from '../rules/layout.ts';
import type { CheckScope } from '../rules/plugin.ts';
import { checkSkill } from '../rules/skill.ts';
import { placeOfKey } from '../rules/source.ts';
import { fault, inRuleOrder, type RuleViolation } from '../rules/table.ts';
import { type CodexSkill, loadLikeCodex } from './load.ts';
import { checkLoaded } from './skill.ts';

/** Of the usual rules, those that hold on any host, and those of the Agent Skills specification. */
const ANY_HOST = /^(LINK_MISSING|BODY_EMPTY|FORBIDDEN_PLACEHOLDER)$/;
const SPECIFICATION = /^(NAME_\w+|DESCRIPTION_LENGTH|(KEY|VALUE)_NOT_PORTABLE)$/;

/** Where Codex looks in a project. */
const PROJECT_FOLDERS = ['.agents', '.codex'];

/** A project's own folders of skills. Each is checked as a whole, for what does not load and for names that collide. */
export function codexFoldersIn(paths: string[]): string[] {
  return paths.flatMap((path) => PROJECT_FOLDERS.map((name) => join(path, name, 'skills'))).filter(isDirectory);
}

/** What Codex would drop or ignore, given a target's skills as plain folders. */
export function checkForCodex(plugin: Plugin, { holds, isCheckedApart }: CheckScope): RuleViolation[] {
  const skills = [...plugin.skills.filter(({ dir }) => dir), ...groupedSkills(plugin, isCheckedApart)];
  const install = installOf(plugin);
  const results = skills.map((skill) => ({ skill, result: load(plugin, skill) }));
  const loaded = results.flatMap(({ result }) => ('source' in result ? result : []));
  const whole = [
    ...(plugin.kind === 'skill' ? [] : unloadedSkills(plugin, () => true, 'Codex')),
    ...collisions(plugin, loaded),
    ...outOfSight(
      plugin,
      skills.filter(({ file }) => holds(file)),
    ),
  ];
  return [
    ...whole.filter(({ file }) => holds(file)),
    ...otherParts(plugin, holds),
    ...results
      .filter(({ skill }) => holds(skill.file))
      .flatMap(({ skill, result }) =>
        'source' in result ? inRuleOrder([...checkLoaded(result), ...usualFaults(plugin, skill, install)]) : result,
      ),
  ];
}

/** Codex also finds skills in groups, as in skills/group/name, where Claude Code does not look. */
export function groupedSkills(plugin: Plugin, isCheckedApart: (dir: string) => boolean): Skill[] {
  const folder = join(plugin.root, 'skills');
  if (plugin.kind === 'skill' || !isDirectory(folder)) return [];
  const known = new Set(plugin.skills.map(({ dir }) => dir));
  return skillsBelow(folder)
    .filter((dir) => !known.has(dir) && !isCheckedApart(dir))
    .map(skillAt);
}

function load(plugin: Plugin, { file }: Skill): CodexSkill | RuleViolation {
  const dir = dirname(file);
  // Codex compares the name exactly, on a disk that ignores letter case too.
  if (!listIfReadable(dir).some(({ name }) => name === 'SKILL.md')) return missingSkillFile(dir, 'Codex');
  if (plugin.kind === 'skill' || dir === plugin.root || !basename(dir).startsWith('.'))
    return loadLikeCodex(file, plugin);
  const message = 'Codex does not look in a folder whose name begins with a dot.';
  return fault('SKILL_NOT_LOADED', { file }, message, 'Rename the folder.');
}

function usualFaults(plugin: Plugin, skill: Skill, install: Install): RuleViolation[] {
  return checkSkill(plugin, skill, install).flatMap((each): RuleViolation | [] => {
    if (SPECIFICATION.test(each.code)) return { ...each, errorUnder: 'portable' };
    return ANY_HOST.test(each.code) ? each : [];
  });
}

function collisions({ root }: Plugin, loaded: CodexSkill[]): RuleViolation[] {
  const first = new Map<string, string>();
  return loaded.flatMap(({ name, source }) => {
    const other = first.get(name);
    if (!other) first.set(name, source.file);
    if (!other) return [];
    const message = `This and ${relativePath(root, other)} are both named "${name}", so \`$${name}\` invokes neither.`;
    return fault('NAME_COLLISION', placeOfKey(source, 'name'), message, 'Change the `name` of one.');
  });
}

/** A trial is given a project's skills wherever they stand, so this is a warning. */
function outOfSight({ kind, root }: Plugin, skills: Skill[]): RuleViolation[] {
  const isShared = ({ file }: Skill): boolean =>
    PROJECT_FOLDERS.some((folder) => existsSync(join(dirname(root), folder, relativePath(root, file))));
  const [first, ...others] = kind === 'project' ? skills.filter((skill) => !isShared(skill)) : [];
  if (!first) return [];
  const more = others.length > 0 ? ` and ${plural(others.length, 'other')}` : '';
  const message = `Codex does not look in .claude, so in this project it misses this skill${more}.`;
  const fix = "Link each skill's folder into .agents/skills.";
  return [fault('SKILL_NOT_LOADED', { file: first.file }, message, fix, 'portability')];
}

function otherParts(plugin: Plugin, holds: CheckScope['holds']): RuleViolation[] {
  const kinds = { agent: ownAgents(plugin), hook: plugin.hooks, command: plugin.skills.filter(({ dir }) => !dir) };
  const found = Object.entries(kinds)
    .map(([kind, parts]) => ({ kind, parts: parts.filter(({ file }) => holds(file)) }))
    .filter(({ parts }) => parts.length > 0);
  const first = found[0]?.parts[0];
  const list = new Intl.ListFormat('en').format(found.map(({ kind, parts }) => plural(parts.length, kind)));
  return first ? [notASkill(first.file, `${plugin.name}'s ${list}`)] : [];
}

export function notASkill(file: string, what: string): RuleViolation {
  const fix = 'Put what Codex needs of that into a skill.';
  return fault('PART_NOT_LOADED', { file }, `Codex is given only skills, and not ${what}.`, fix);
}
