import { join } from 'node:path';
import type { PastConversation, PastTurn, SkillLoad } from '../../model/past-conversation.ts';
import { findSkill, type Plugin, type Skill } from '../../model/plugin.ts';
import { refuse } from '../../model/problem.ts';
import { isDirectory, isWithin, realPath } from '../../system/paths.ts';
import { excerpt } from '../../system/text.ts';
import { Targets } from '../../target/locate.ts';

export interface Subject {
  plugin: Plugin;
  /** Null where none of the plugin's skills loaded, and the user named none. */
  skill: Skill | null;
  /** How it loaded, or should have. */
  how: SkillLoad['how'];
}

/** The plugin that gets the case, and its skill: the one that the user names, or else the last that loaded. */
export function subjectOf(
  { installedPlugins }: PastConversation,
  turns: PastTurn[],
  wanted: { plugin?: string; skill?: string },
  cwd: string,
): Subject {
  const targets = new Targets();
  const around = (folder: string): Plugin | null => (isDirectory(folder) ? targets.enclosing(realPath(folder)) : null);
  const loaded = turns.flatMap(({ skills }) => skills).reverse();
  // An update of the plugin would delete a case that was written into its installed copy.
  const sources = loaded.flatMap(({ dir }) => (dir && !isWithin(installedPlugins, dir) ? dir : []));
  const candidates = (wanted.plugin ? [wanted.plugin] : [cwd, ...sources, join(cwd, '.claude')]).flatMap(
    (folder) => around(folder) ?? [],
  );
  const names = wanted.skill ? [wanted.skill] : loaded.map(({ name }) => name);
  const skillOf = (plugin: Plugin): Skill | undefined => names.flatMap((name) => findSkill(plugin, name) ?? [])[0];
  const plugin = candidates.find(skillOf) ?? candidates[0];
  const used = names.length > 0 ? ` that has ${excerpt([...new Set(names)].join(' or '), 100)}` : '';
  if (!plugin || (!wanted.plugin && !wanted.skill && names.length > 0 && !skillOf(plugin)))
    refuse(
      'TARGET_MISSING',
      null,
      wanted.plugin ? `There is no plugin or skill at ${wanted.plugin}.` : `There is no plugin or skill here${used}.`,
      'Give the folder of its source with --plugin.',
    );
  const skill = skillOf(plugin) ?? null;
  // A project's `.claude` is no plugin, so there only a skill can hold a case.
  if (!skill && (wanted.skill || plugin.kind === 'project'))
    refuse(
      'SKILL_UNKNOWN',
      null,
      wanted.skill ? `${plugin.name} has no skill "${excerpt(wanted.skill, 80)}".` : 'No skill loaded in these turns.',
      `Give --skill one of: ${excerpt(plugin.skills.map(({ name }) => name).join(', '), 300)}.`,
    );
  const ways = loaded.filter(({ name }) => findSkill(plugin, name) === skill).map(({ how }) => how);
  return {
    plugin,
    skill,
    how: (['typed', 'chosen', 'preloaded'] as const).find((how) => ways.includes(how)) ?? 'chosen',
  };
}
