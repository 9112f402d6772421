import { totalled } from '../model/actions.ts';
import type { CaseResult } from '../model/case-result.ts';
import { isLeftUnknown } from '../model/comparison.ts';
import { lookSizes } from '../stats/looks.ts';
import { compareCases } from './comparison.ts';
import { stratumAt } from './pairs.ts';
import { leaningCases, mostTrials, type StagedDecision } from './staging.ts';

/**
 * By id, the trials that cases should have in each arm after the next round; empty when the run is over. Leans are
 * followed first, and then whatever lies across `--min-delta`.
 */
export function nextTrials(results: CaseResult[], decision: StagedDecision): Map<string, number> {
  const leaning = leaningCases(results, decision);
  if (leaning.size > 0 || decision.min_delta === null) return leaning;
  const comparison = compareCases(results, decision);
  if (comparison?.gate !== 'undecided' || isLeftUnknown(comparison)) return new Map();
  const reached = results.filter((each) => stratumAt(each, 'old', 'worst'));
  const whole = { ...comparison, cases: totalled(reached).map(({ id }) => id) };
  const trialsOf = ({ arms }: CaseResult): number => Math.min(arms.with.trials.length, arms.old?.trials.length ?? 0);
  const wanted = new Map<string, number>();
  for (const line of [whole, ...comparison.skills].filter(({ min_delta }) => min_delta === 'straddled')) {
    const cases = reached.filter(({ id }) => line.cases.includes(id));
    const fewest = Math.min(...cases.map(trialsOf));
    const size = lookSizes(1, mostTrials(decision)).find((each) => each > fewest) ?? 0;
    for (const each of cases) if (size > trialsOf(each)) wanted.set(each.id, Math.max(size, wanted.get(each.id) ?? 0));
  }
  return wanted;
}
