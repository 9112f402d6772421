import { basename, dirname } from 'node:path';
import { findSkill, type Plugin, type Skill } from '../model/plugin.ts';
import { refuse } from '../model/problem.ts';
import { absolute, ancestors, isDirectory, isWithin, realPath, statOf } from '../system/paths.ts';
import { closest, excerpt } from '../system/text.ts';
import { Targets } from './locate.ts';

export interface LocatedSkill {
  plugin: Plugin;
  skill: Skill;
}

/** A skill by a path in it, or by its name in the plugin around the current folder. */
export function locateSkill(given: string, targets = new Targets()): LocatedSkill {
  const exists = statOf(given) !== undefined;
  const linked = exists && linkedIntoPlugin(given, targets);
  if (linked) return linked;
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

/** A plugin may hold a skill by a link. The skill's own folder cannot tell, so it looks above the path as given, and here. */
function linkedIntoPlugin(given: string, targets: Targets): LocatedSkill | undefined {
  const path = realPath(given);
  const aboveLinks = ancestors(absolute(given))
    .filter((each) => dirname(realPath(each)) !== realPath(dirname(each)))
    .map((link) => dirname(link));
  for (const folder of [...aboveLinks, '.']) {
    const plugin = targets.enclosing(realPath(folder));
    const skill = plugin?.skills.find(({ dir }) => dir && realPath(dir) !== dir && isWithin(realPath(dir), path));
    if (plugin?.kind === 'plugin' && skill) return { plugin, skill };
  }
  return undefined;
}
