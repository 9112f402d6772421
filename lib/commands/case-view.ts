import { caseNames, namesOf } from '../model/case-name.ts';
import type { CaseResult } from '../model/case-result.ts';
import { refuse } from '../model/problem.ts';
import type { Scorecard } from '../model/scorecard.ts';
import type { TrialView } from '../model/trial-view.ts';
import { tellingTrial } from '../report/trial-text.ts';
import { readTrialView } from '../runs/trial-views.ts';
import type { Pool } from '../store/pool.ts';

/** Finds a case by its id, or by any name that a report gives it. */
export function findCase({ cases, run_id }: Scorecard, name: string): CaseResult {
  const labels = caseNames(cases);
  const exact = cases.find(({ id }) => id === name || labels.get(id) === name);
  const named = exact ? [exact] : cases.filter((each) => namesOf(each).includes(name));
  const [only, ...others] = named;
  if (only && others.length === 0) return only;
  const choices = (only ? named : cases).map(({ id }) => labels.get(id));
  const fix = `Choose from: ${choices.slice(0, 12).join(', ')}${choices.length > 12 ? ', …' : ''}.`;
  return refuse(
    'CASE_UNKNOWN',
    null,
    `${run_id} has ${only ? 'several cases' : 'no case'} called "${name}".`,
    choices.length > 0 ? fix : '',
  );
}

/** What one trial did in each arm: the one with that number, or else the most telling. */
export async function trialViewsOf(
  { arms }: CaseResult,
  pool: Pool,
  number: number | undefined,
): Promise<Map<string, TrialView | null>> {
  const ids = Object.entries(arms).flatMap(
    ([name, arm]) => (arm && (number ? arm.trials[number - 1] : tellingTrial(arm, name))?.id) || [],
  );
  return new Map(await Promise.all(ids.map(async (id) => [id, await readTrialView(id, pool)] as const)));
}
