import type { PlannedArm, PlannedCase } from '../model/experiment.ts';
import { findSkill } from '../model/plugin.ts';

/** The call that ends a probe, whichever skill it names. */
const MOST_SKILL_CALLS = 3;

/** Says of each Skill call whether the probe is decided. The model may call another skill first and this one next. */
export function probeEnding(planned: PlannedCase, { plugin }: PlannedArm): (invoked: string) => boolean {
  const watched = planned.selection.flatMap(({ skills }) => skills);
  let calls = 0;
  return (invoked) => {
    const skill = plugin && findSkill(plugin, invoked.trim());
    calls++;
    return calls >= MOST_SKILL_CALLS || (!!skill && (watched.length === 0 || watched.includes(skill.name)));
  };
}
