import { basename, dirname } from 'node:path';
import { findSkill, type Plugin, type Skill } from '../model/plugin.ts';
import { refuse } from '../model/problem.ts';
import { isDirectory, isWithin, realPath, statOf } from '../system/paths.ts';
import { closest, excerpt } from '../system/text.ts';
import { Targets } from './locate.ts';

/** A skill by a path in it, or by its name in the plugin around the current folder. */
export function locateSkill(given: string, targets = new Targets()): { plugin: Plugin; skill: Skill } {
  const exists = statOf(given) !== undefined;
  const path = realPath(exists ? given : '.');
  const plugin = targets.enclosing(isDirectory(path) ? path : dirname(path));
  const skills = plugin?.skills ?? [];
  const atPath = (): Skill | undefined =>
    skills.find(({ dir, file }) => isWithin(dir ?? file, path)) ??
    (skills.length === 1 && path === plugin?.root ? skills[0] : undefined);
  const skill = (exists ? atPath() : undefined) ?? (plugin && findSkill(plugin, given));
  if (plugin && skill) return { plugin, skill };
  const names = skills.map(({ name }) => name);
  const meant = closest(basename(given), names);
  const choices = meant ? `Did you mean ${meant}?` : `Name one of: ${excerpt(names.join(', '), 300)}.`;
  return refuse(
    'SKILL_UNKNOWN',
    null,
    exists ? `${given} is not one skill's folder.` : `There is no skill or folder "${excerpt(given, 80)}" here.`,
    names.length > 0 ? choices : 'Give the folder that holds its SKILL.md.',
  );
}
