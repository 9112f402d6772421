import { dirname } from 'node:path';
import type { RunOptions } from '../../model/options.ts';
import { findSkill, type Plugin, type Skill } from '../../model/plugin.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { loadSuites } from '../../suite/load.ts';
import { isDirectory, isWithin, realPath } from '../../system/paths.ts';
import type { Targets } from '../../target/locate.ts';

export interface Reviewed {
  plugin: Plugin;
  skill: Skill;
}

/** The one skill that a run was about, if there is one: by its path, by `--skill`, or because it is all that there is. */
export function skillUnderReview(options: RunOptions, card: Scorecard, targets: Targets): Reviewed | null {
  const found = options.paths.map(realPath).map((path) => {
    const plugin = targets.forSuite(isDirectory(path) ? path : dirname(path));
    if (!plugin) return null;
    const inside = plugin.skills.find((each) => isWithin(each.dir ?? each.file, path));
    // A test is about the skill that it names, but a plugin is about all its skills, tested or not.
    const isTest = !isWithin(path, plugin.root) && card.cases.length > 0;
    const only = plugin.skills.length === 1 ? plugin.skills[0] : undefined;
    const subjects = card.cases.map(({ subject, target }) => {
      if (target !== plugin.name || subject.kind === 'agent' || subject.kind === 'hook') return undefined;
      return subject.kind === 'skill' ? findSkill(plugin, subject.name) : only;
    });
    const named = options.skills.map((name) => findSkill(plugin, name));
    const [skill, ...others] = new Set(
      inside ? [inside] : named.length > 0 ? named : isTest ? subjects : [only, ...subjects],
    );
    return skill && others.length === 0 ? { plugin, skill } : null;
  });
  return found.every((each) => each?.skill === found[0]?.skill) ? (found[0] ?? null) : null;
}

/** Which kinds of test the skill has none of, whatever this run was filtered to. */
export function lackingTests({ skill }: Reviewed, targets: Targets): ('cases' | 'probes')[] {
  const kinds = new Set(loadSuites([skill.dir ?? skill.file], targets).cases.map(({ action }) => action.kind));
  return [
    ...(kinds.has('conversation') ? [] : ['cases' as const]),
    // The model cannot choose a skill that is hidden from it.
    ...(kinds.has('probe') || skill.hidden ? [] : ['probes' as const]),
  ];
}
