import type { CaseResult } from '../../model/case-result.ts';
import type { Extreme } from '../../score/unknown.ts';
import { permutationTest } from '../../stats/permutation.ts';
import { creditAt } from '../scores.ts';

/** The most that a harmless edit may be rejected, however many cases guard against it. */
const FALSE_ALARMS = 0.1;

/** The error rate is shared among the cases that seem broken, since each gets a test of its own. */
function levelFor(suspects: number): number {
  return FALSE_ALARMS / suspects;
}

/** The trials of each version at which a case that is truly broken shows, even if the current version slips once. */
export function runsToRecheck(suspects: number): number {
  for (let runs = 5; ; runs++) {
    const [treated, control] = [Array(runs).fill(0), [0, ...Array(runs - 1).fill(1)]];
    if (permutationTest([{ treated, control, weight: 1 }]).below <= levelFor(suspects)) return runs;
  }
}

/**
 * Whether fresh trials of both versions show the candidate failing, and worse than chance explains. `extreme` is how
 * the unknown trials are taken to have gone for the candidate.
 */
export function dropHolds(fresh: CaseResult, suspects: number, extreme: Extreme): boolean {
  const other = extreme === 'best' ? 'worst' : 'best';
  const treated = fresh.arms.with.trials.map((trial) => creditAt(trial, fresh, extreme));
  const control = fresh.arms.old?.trials.map((trial) => creditAt(trial, fresh, other)) ?? [];
  return fresh.verdict !== 'PASS' && permutationTest([{ treated, control, weight: 1 }]).below <= levelFor(suspects);
}
