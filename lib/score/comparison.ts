import { isProbe, totalled } from '../model/actions.ts';
import type { CaseResult, TrialResult } from '../model/case-result.ts';
import {
  type Comparison,
  DEFAULT_DECISION,
  type Decision,
  type Estimate,
  errorShares,
  failsGate,
  hangsOnUnknown,
} from '../model/comparison.ts';
import { gapOf } from '../stats/difference.ts';
import { average, groupBy } from '../stats/summary.ts';
import { attribute } from './attribution.ts';
import { estimateOf } from './estimate.ts';
import { findFlips } from './flips.ts';
import { type Baseline, baselineOf, type Pair, pairOf, scoresOf, stratumAt, whyUnpaired } from './pairs.ts';

const ALPHA = 0.05;

/**
 * Divides the error rate so that all of a run's verdicts together are wrong at most once in twenty: evenly among the
 * looks and models, and then half to the whole and half among the skills, where there is more than one.
 */
export function errorRates(skills: number, shares: number): { whole: number; skill: number } {
  const whole = ALPHA / shares / (skills > 1 ? 2 : 1);
  return { whole, skill: whole / Math.max(1, skills) };
}

/** Cases with the same key are reported, and gated, on one line. */
export function skillKey({ target, subject, action }: Pick<CaseResult, 'target' | 'subject' | 'action'>): string {
  return JSON.stringify([target, subject.name, subject.kind, isProbe(action)]);
}

function sortedBy<T>(values: T[], keyOf: (value: T) => string): T[] {
  return values.toSorted((a, b) => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)));
}

/** Compares `with` to the baseline; null if no case has one. The order of the cases makes no difference. */
export function compareCases(results: CaseResult[], decision: Decision = DEFAULT_DECISION): Comparison | null {
  const baseline = baselineOf(results);
  if (!baseline) return null;
  const ordered = sortedBy(results, ({ id }) => id);
  const armed = ordered.filter(({ arms }) => arms[baseline]);
  const pairs = new Map(armed.map((each) => [each, pairOf(each, baseline)]));
  const pairsOf = (cases: CaseResult[]): Pair[] => cases.flatMap((each) => pairs.get(each) ?? []);

  const lines = sortedBy(groupBy(armed, skillKey), ([first]) => skillKey(first));
  const tested = lines.filter((cases) => cases.some((each) => stratumAt(each, baseline, 'worst')));
  const rates = errorRates(tested.length, errorShares(decision));
  const estimate = (cases: CaseResult[], alpha: number): Estimate =>
    estimateOf(cases, baseline, { alpha, minDelta: decision.min_delta });

  const whole = estimate(totalled(armed), rates.whole);
  const skills = lines.map((cases) => {
    const [{ target, subject, action }] = cases;
    const own = lines.length === 1 ? whole : estimate(cases, rates.skill);
    return {
      target,
      subject,
      probes: isProbe(action),
      cases: cases.map(({ id }) => id),
      ...own,
      // A skill that the edit did not reach owes no gain.
      min_delta: own.verdict === 'unchanged' ? null : own.min_delta,
      ...attribute(pairsOf(cases), own.delta),
    };
  });
  return {
    baseline,
    ...whole,
    gate: gateOf([whole, ...skills]),
    skills,
    refused: { with: refusedIn(armed, 'with'), baseline: refusedIn(armed, baseline) },
    ...(baseline === 'old' ? findFlips(armed, ALPHA / errorShares(decision)) : {}),
    worse_cases: worseCases(pairsOf(armed), baseline),
    unpaired: ordered.flatMap((each) => {
      const reason = whyUnpaired(each, baseline);
      return reason ? [{ id: each.id, reason }] : [];
    }),
  };
}

function gateOf(estimates: Estimate[]): Comparison['gate'] {
  if (estimates.some(failsGate)) return 'failed';
  if (estimates.some(hangsOnUnknown)) return 'undecided';
  if (estimates.every(({ verdict }) => verdict === null)) return null;
  return estimates.some(({ min_delta }) => min_delta === 'straddled') ? 'undecided' : 'passed';
}

/** Whether more trials are pointless: the gate has failed, no answer is open, or unknown trials must be settled first. */
export function isSettled(comparison: Comparison): boolean {
  const isOpen = ({ verdict, min_delta }: Estimate): boolean =>
    min_delta ? min_delta === 'straddled' : verdict === 'inconclusive';
  if ([comparison, ...comparison.skills].some(hangsOnUnknown)) return true;
  return comparison.gate === 'failed' || (comparison.gate !== 'undecided' && !comparison.skills.some(isOpen));
}

function refusedIn(cases: CaseResult[], arm: 'with' | Baseline): number {
  const wasRefused = ({ denials }: TrialResult): boolean => denials.some(({ by }) => by !== 'hook');
  return cases.flatMap(({ arms }) => arms[arm]?.trials ?? []).filter(wasRefused).length;
}

function worseCases(pairs: Pair[], baseline: Baseline): Comparison['worse_cases'] {
  return pairs
    .flatMap(({ result, stratum, ...arms }) => {
      if (!stratum || gapOf(stratum) > -1e-9) return [];
      const { delta, interval, verdict } = estimateOf([result], baseline, { alpha: ALPHA, minDelta: null });
      if (delta === null || !interval || !verdict) return [];
      const [now, before] = [average(scoresOf(arms.with)), average(scoresOf(arms.baseline))];
      return { id: result.id, with: now, baseline: before, delta, interval, verdict };
    })
    .sort((a, b) => a.delta - b.delta);
}
