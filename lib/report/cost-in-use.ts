import type { Comparison, SkillComparison } from '../model/comparison.ts';
import { neverLoaded } from './estimate-text.ts';
import { dollars, duration } from './format.ts';

const cents = (usd: number): string => (usd >= 0.0005 && usd < 0.1 ? `$${usd.toFixed(3)}` : dollars(usd));
const tokens = (count: number): string => `${count < 1000 ? count.toFixed(0) : `${(count / 1000).toFixed(1)}k`} tokens`;

/** What a task takes in each arm. Null where that is not the skill's doing, and for probes, which do no task. */
export function costInUse(skill: SkillComparison, baseline: Comparison['baseline']): string | null {
  if (skill.probes || skill.verdict === 'unchanged' || neverLoaded(skill)) return null;
  // What was paid depends on which trial filled the prompt cache, so it is not `cost_usd` that is compared.
  const measures = [
    [skill.tokens, tokens],
    [skill.cold_cost_usd, cents],
    [skill.duration_ms, duration],
  ] as const;
  const both = measures.flatMap(([arms, show]) =>
    arms?.with && arms.baseline ? { now: show(arms.with), before: show(arms.baseline) } : [],
  );
  const [now, before] = [both.map((each) => each.now).join(', '), both.map((each) => each.before).join(', ')];
  const arms = baseline === 'old' ? `${now} now; ${before} before` : `${now} with it; ${before} without`;
  return both.length > 0 ? `Per task${skill.complete ? '' : ', in the trials that were measured'}: ${arms}.` : null;
}
