import { isWork } from '../model/actions.ts';
import type { CaseResult, TrialResult } from '../model/case-result.ts';
import { groupBy } from '../stats/summary.ts';
import { plural } from '../system/text.ts';

const RIVALS_NAMED = 2;

/** How often a skill or agent was used where it was wanted, and which skills were chosen when it was not. */
export interface Loading {
  loaded: number;
  trials: number;
  /** The most frequent first. */
  takenBy: { skill: string; trials: number }[];
}

/** A case that forbids a skill to fire says nothing against its description when it does not. */
export function wantsItsSubject({ action, selection }: CaseResult): boolean {
  return isWork(action) && !selection.some(({ expect }) => expect === 'quiet');
}

/** Null where no trial tells. A trial that only the judge lost still shows what was used. */
export function loadingOf(cases: CaseResult[], counts = (_trial: TrialResult): boolean => true): Loading | null {
  const trials = cases.flatMap(({ arms, subject }) =>
    arms.with.trials.filter((trial) => trial.fired !== null && counts(trial)).map((trial) => ({ trial, subject })),
  );
  if (trials.length === 0) return null;
  const missed = trials.filter(({ trial }) => !trial.fired);
  const rivals = missed.flatMap(
    ({ trial, subject }) => trial.skills.find(({ name, own }) => !own || name !== subject.name)?.name ?? [],
  );
  const takenBy = groupBy(rivals, (name) => name)
    .map((same) => ({ skill: same[0], trials: same.length }))
    .sort((a, b) => b.trials - a.trials || (a.skill < b.skill ? -1 : 1));
  return { loaded: trials.length - missed.length, trials: trials.length, takenBy };
}

/** Such as "Claude chose ab-testing in all 22 trials". */
export function whatHappenedInstead({ loaded, trials, takenBy }: Loading, host: string, noun = 'trial'): string {
  const share = (count: number): string => {
    if (count < trials) return `${count} of ${plural(trials, noun)}`;
    return trials === 1 ? `the one ${noun}` : trials === 2 ? `both ${noun}s` : `all ${trials} ${noun}s`;
  };
  const [first, ...others] = takenBy.slice(0, RIVALS_NAMED);
  if (!first) return `${host} worked without it in ${share(trials - loaded)}`;
  const rest = others.map(({ skill, trials: count }) => `, and ${skill} in ${count}`).join('');
  return `${host} chose ${first.skill} in ${share(first.trials)}${rest}`;
}
