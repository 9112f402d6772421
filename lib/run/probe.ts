import { findSkill } from '../model/plugin.ts';
import type { ToolCall } from '../model/transcript.ts';
import type { Performed } from './context.ts';
import type { PlannedArm, PlannedCase } from './plan.ts';

/** The call that ends a probe, whichever skill it names. */
const MOST_SKILL_CALLS = 3;
/** A longer reply that ends in a question is an answer with an offer of more. */
const LONGEST_QUESTION = 400;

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

/** Reads a finished session as a probe. */
export function asProbe(performed: Performed, calls: ToolCall[]): Performed {
  // Claude Code refuses a hidden or unknown skill before we are asked. That skill would not have run for a user either.
  const skills = performed.skills?.filter(({ position }) => calls[position]?.outcome !== 'error');
  const reply = performed.replies?.at(-1)?.trim() ?? '';
  const asked =
    performed.ending === 'completed' && !skills?.length && reply.length <= LONGEST_QUESTION && /[?？؟]\W*$/.test(reply);
  return { ...performed, skills, ...(asked ? { ending: 'question', question: reply } : {}) };
}
