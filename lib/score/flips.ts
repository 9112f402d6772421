import { isHookTest, isProbe } from '../model/actions.ts';
import type { CaseResult, TrialResult } from '../model/case-result.ts';
import type { Comparison } from '../model/comparison.ts';
import { chanceOfAtLeast, splitsOf } from '../stats/splits.ts';
import { type Demands, passesAt } from './case-verdict.ts';
import { sharedIds, stratumAt } from './pairs.ts';

type Flip = 'fixed' | 'broke' | 'unchanged';

/**
 * Which cases crossed the line of PASS since the old version, and whether chance could have moved that many.
 *
 * If the edit did nothing, a case's trials could as well have fallen in either arm. Dealing them out again gives its
 * chance of crossing each way, and the cases are independent. The test is on the larger of the two counts. Unknown
 * trials weigh against a claim twice: a case counts only if it surely crossed, and a deal counts if it might have.
 */
export function findFlips(cases: CaseResult[], alpha: number): Pick<Comparison, 'fixed' | 'broke' | 'crossings'> {
  const tried = cases.filter(({ arms }) => arms.with.trials.length > 0 && arms.old?.trials.length);
  const outcomes = tried.map((each) => {
    const [only, ...others] = isSameSample(each)
      ? ['unchanged']
      : possibleFlips(each.arms.with.trials, each.arms.old?.trials ?? [], demandsOf(each));
    return others.length > 0 ? 'unknown' : only;
  });
  const idsOf = (wanted: Flip | 'unknown'): string[] =>
    tried.filter((_, index) => outcomes[index] === wanted).map(({ id }) => id);
  const [fixed, broke] = [idsOf('fixed'), idsOf('broke')];
  const p = chanceOfMoving(Math.max(fixed.length, broke.length), tried);
  const crossings = { unchanged: idsOf('unchanged').length, unknown: idsOf('unknown').length };
  return { fixed, broke, crossings: { ...crossings, p_value: p, beyond_chance: p < alpha } };
}

/** The arms share their trials, or one only adds to the other's, so no edit lies between them. */
function isSameSample(result: CaseResult): boolean {
  return stratumAt(result, 'old', 'worst') === null;
}

/** Both versions are held to today's demands. */
function demandsOf({ threshold, graders, selection, action, delegate_to }: CaseResult): Demands {
  const hard = graders.filter((each) => each.hard).map(({ name }) => name);
  return { threshold, allOrNothing: false, hard, selection, isProbe: isProbe(action), delegateTo: delegate_to };
}

/** What may have become of a case, whatever its unknown trials would have scored. */
function possibleFlips(now: TrialResult[], before: TrialResult[], demands: Demands): Set<Flip> {
  const mayPass = (trials: TrialResult[]): boolean[] => [
    passesAt('worst', trials, demands),
    passesAt('best', trials, demands),
  ];
  const passed = mayPass(before);
  const flip = (is: boolean, was: boolean): Flip => (is === was ? 'unchanged' : is ? 'fixed' : 'broke');
  return new Set(mayPass(now).flatMap((is) => passed.map((was) => flip(is, was))));
}

function chanceOfMoving(count: number, cases: CaseResult[]): number {
  if (count === 0) return 1;
  // No model takes part in a hook test, so chance moves none.
  const deals = cases.filter((each) => !isHookTest(each.action) && !isSameSample(each)).map(dealtAgain);
  const tail = (way: Flip): number =>
    chanceOfAtLeast(
      count,
      deals.map((all) => all.filter((possible) => possible.has(way)).length / all.length),
    );
  return Math.min(1, tail('fixed') + tail('broke'));
}

/** A trial that both arms share stays in both. */
function dealtAgain(result: CaseResult, seed: number): Set<Flip>[] {
  const [now, before] = [result.arms.with.trials, result.arms.old?.trials ?? []];
  const [ids, demands] = [sharedIds(now, before), demandsOf(result)];
  const shared = now.filter(({ id }) => ids.has(id));
  const own = (trials: TrialResult[]): TrialResult[] => trials.filter(({ id }) => !ids.has(id));
  return splitsOf(own(now), own(before), seed).map(([first, second]) =>
    possibleFlips([...shared, ...first], [...shared, ...second], demands),
  );
}
