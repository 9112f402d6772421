import { isProbe } from '../model/actions.ts';
import { type CaseResult, type TrialResult, trialsOf } from '../model/case-result.ts';
import type { Comparison } from '../model/comparison.ts';
import type { Stratum } from '../stats/permutation.ts';
import { firstOfEach, known } from '../stats/summary.ts';
import { measuredTrials } from './case-result.ts';
import { type Extreme, scoreAt } from './unknown.ts';

export type Baseline = Comparison['baseline'];

/** A case that was measured in both arms, with its measured trials. */
export interface Pair {
  result: CaseResult;
  with: TrialResult[];
  baseline: TrialResult[];
  /** Neither arm has a trial that was not measured. */
  complete: boolean;
  /** The scores of the trials that the arms do not share, weighted by their share of all; null if there are none. */
  stratum: Stratum | null;
}

/** Cases with the same key are reported, and gated, on one line. */
export function skillKey({ target, subject, action }: Pick<CaseResult, 'target' | 'subject' | 'action'>): string {
  return JSON.stringify([target, subject.name, subject.kind, isProbe(action)]);
}

export function baselineOf(cases: CaseResult[]): Baseline | undefined {
  return (['old', 'without'] as const).find((arm) => cases.some(({ arms }) => arms[arm]));
}

/** The trials that were made for a case. One that two arms share counts once. */
export function distinctTrials(result: CaseResult): TrialResult[] {
  const made = trialsOf(result).filter(({ id }) => id !== null);
  return firstOfEach(made, ({ id }) => id ?? '');
}

export function scoresOf(trials: TrialResult[]): number[] {
  return known(trials.map(({ score }) => score));
}

export function whyUnpaired(result: CaseResult, baseline: Baseline): string | null {
  const arm = result.arms[baseline];
  if (!arm) return `It has no "${baseline}" arm.`;
  if (result.arms.with.measured === 0) return 'It was not measured.';
  return arm.measured === 0 ? `Its "${baseline}" arm was not measured.` : null;
}

export function pairOf(result: CaseResult, baseline: Baseline): Pair | null {
  if (whyUnpaired(result, baseline)) return null;
  const [now, before] = [measuredTrials(result.arms.with), measuredTrials(result.arms[baseline])];
  const complete = result.arms.with.errors === 0 && result.arms[baseline]?.errors === 0;
  return { result, with: now, baseline: before, complete, stratum: unshared(now, before, 'worst', 'worst') };
}

/** All of a case's trials, with the unknown ones as bad or as good for the target as they could have been. */
export function stratumAt({ arms }: CaseResult, baseline: Baseline, extreme: Extreme): Stratum | null {
  return unshared(arms.with.trials, arms[baseline]?.trials ?? [], extreme, extreme === 'best' ? 'worst' : 'best');
}

/** The trials that stand in both arms. */
export function sharedIds(now: TrialResult[], before: TrialResult[]): Set<string | null> {
  const earlier = new Map(before.map(({ id, score }) => [id, score]));
  const common = now.filter(({ id }) => id !== null && earlier.has(id));
  // Two judges may score one trial differently. Counting those trials as separate can only overstate the noise.
  return new Set(common.every(({ id, score }) => earlier.get(id) === score) ? common.map(({ id }) => id) : []);
}

function unshared(now: TrialResult[], before: TrialResult[], nowAt: Extreme, beforeAt: Extreme): Stratum | null {
  const shared = sharedIds(now, before);
  const own = (trials: TrialResult[], extreme: Extreme): number[] =>
    trials.filter(({ id }) => !shared.has(id)).map((trial) => scoreAt(trial, extreme));
  const [treated, control] = [own(now, nowAt), own(before, beforeAt)];
  // Where one arm only adds trials to the other's, both are samples of one thing.
  if (treated.length === 0 || control.length === 0) return null;
  return { treated, control, weight: (treated.length + control.length) / (now.length + before.length) };
}
