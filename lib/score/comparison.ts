import type { CaseResult } from '../model/case-result.ts';
import { type Comparison, DEFAULT_DECISION, type Decision, type Estimate, failsGate } from '../model/comparison.ts';
import { fixedDifference, gapOf } from '../stats/difference.ts';
import { average, groupBy } from '../stats/summary.ts';
import { attribute } from './attribution.ts';
import { estimateOf, verdictOf } from './estimate.ts';
import { baselineOf, type Pair, pairOf, scoresOf, whyUnpaired } from './pairs.ts';

const ALPHA = 0.05;

/**
 * Divides the error rate so that all of a run's verdicts together are wrong at most once in twenty: evenly among the
 * looks, and then half to the whole and half among the skills, where there is more than one.
 */
export function errorRates(skills: number, looks: number): { whole: number; skill: number } {
  const whole = ALPHA / looks / (skills > 1 ? 2 : 1);
  return { whole, skill: whole / Math.max(1, skills) };
}

/** Cases with the same key are reported, and gated, on one line. */
export function skillKey({ target, subject, action }: Pick<CaseResult, 'target' | 'subject' | 'action'>): string {
  return JSON.stringify([target, subject.name, subject.kind, action === 'probe']);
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
  const tested = lines.filter((cases) => pairsOf(cases).some(({ stratum }) => stratum));
  const rates = errorRates(tested.length, decision.looks);
  const estimate = (cases: CaseResult[], alpha: number): Estimate =>
    estimateOf(cases, pairsOf(cases), { alpha, minDelta: decision.min_delta });

  const workflows = armed.filter(({ action }) => action !== 'probe');
  const whole = estimate(workflows.length > 0 ? workflows : armed, rates.whole);
  const skills = lines.map((cases) => {
    const [{ target, subject, action }] = cases;
    const own = lines.length === 1 ? whole : estimate(cases, rates.skill);
    return {
      target,
      subject,
      probes: action === 'probe',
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
    worse_cases: worseCases(pairsOf(armed)),
    unpaired: ordered.flatMap((each) => {
      const reason = whyUnpaired(each, baseline);
      return reason ? [{ id: each.id, reason }] : [];
    }),
  };
}

function gateOf(estimates: Estimate[]): Comparison['gate'] {
  if (estimates.every(({ verdict }) => verdict === null)) return null;
  if (estimates.some(failsGate)) return 'failed';
  return estimates.some(({ min_delta }) => min_delta === 'straddled') ? 'undecided' : 'passed';
}

/** Whether more trials are pointless: the gate has failed, or no skill's answer is open. */
export function isSettled(comparison: Comparison): boolean {
  const isOpen = ({ verdict, min_delta }: Estimate): boolean =>
    min_delta ? min_delta === 'straddled' : verdict === 'inconclusive';
  return comparison.gate === 'failed' || (comparison.gate !== 'undecided' && !comparison.skills.some(isOpen));
}

function worseCases(pairs: Pair[]): Comparison['worse_cases'] {
  return pairs
    .flatMap(({ result, stratum, ...arms }) => {
      if (!stratum || gapOf(stratum) > -1e-9) return [];
      const { delta, interval, sign } = fixedDifference([stratum], ALPHA);
      const [now, before] = [average(scoresOf(arms.with)), average(scoresOf(arms.baseline))];
      return { id: result.id, with: now, baseline: before, delta, interval, verdict: verdictOf(sign) };
    })
    .sort((a, b) => a.delta - b.delta);
}
