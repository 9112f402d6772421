import { isProbe } from '../../model/actions.ts';
import type { Conversation } from '../../model/case.ts';
import type { PlannedArm, PlannedCase } from '../../model/experiment.ts';
import { findSkill } from '../../model/plugin.ts';
import type { ToolCall } from '../../model/transcript.ts';
import type { Performed } from '../../model/trial.ts';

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

/** Claude Code refuses a hidden or unknown skill before we are asked. It would not have run for a user, so it is no choice. */
export function asProbe(performed: Performed, calls: ToolCall[]): Performed {
  return { ...performed, skills: performed.skills?.filter(({ position }) => calls[position]?.outcome !== 'error') };
}

/** A full listing drops the descriptions of the plugins that load last, so a probe's target takes that place: the worst one. */
export function loadOrder<T>(kind: Conversation['kind'], target: T | null, others: T[]): T[] {
  const own = target ? [target] : [];
  return isProbe(kind) ? [...others, ...own] : [...own, ...others];
}
