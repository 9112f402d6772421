import { isProbe, totalled, withoutProbes } from '../model/actions.ts';
import type { CaseResult, TrialResult } from '../model/case-result.ts';
import {
  type Comparison,
  DEFAULT_DECISION,
  type Decision,
  type Estimate,
  errorShares,
  failsGate,
  hangsOnUnknown,
  isEdited,
  isLeftUnknown,
  lossesIn,
} from '../model/comparison.ts';
import { gapOf } from '../stats/difference.ts';
import { lookSizes } from '../stats/looks.ts';
import { average, groupBy } from '../stats/summary.ts';
import { attribute } from './attribution.ts';
import { estimateOf } from './estimate.ts';
import { findFlips } from './flips.ts';
import { type Baseline, baselineOf, type Pair, pairOf, scoresOf, skillKey, stratumAt, whyUnpaired } from './pairs.ts';
import {
  commonRounds,
  leaningCases,
  lossesOf,
  mostTrials,
  type StagedDecision,
  stagedGroups,
  untestedEdits,
  verdictRule,
} from './staging.ts';

const ALPHA = 0.05;

/**
 * Divides the error rate so that all of a run's verdicts together are wrong at most once in twenty: evenly among the
 * looks and models, and then half to the whole and half among the skills, where there is more than one.
 */
export function errorRates(skills: number, shares: number): { whole: number; skill: number } {
  const whole = ALPHA / shares / (skills > 1 ? 2 : 1);
  return { whole, skill: whole / Math.max(1, skills) };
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
  const pairsOf = (cases: CaseResult[]): Pair[] => cases.flatMap((each) => pairOf(each, baseline) ?? []);
  const staging = baseline === 'old' ? decision.staging : undefined;
  const groups = staging ? stagedGroups(armed, { ...decision, staging }) : [];
  const fair = (cases: CaseResult[]): CaseResult[] => (staging ? commonRounds(cases, staging) : cases);

  const lines = sortedBy(groupBy(armed, skillKey), ([first]) => skillKey(first));
  const tested = lines.filter((cases) => cases.some((each) => stratumAt(each, baseline, 'worst')));
  const isOwn = (cases: CaseResult[]): boolean => cases.some((each) => staging && isEdited(each, staging));
  // Skills that nobody edited take none of the error rate from one that was.
  const ratesFor = (cases: CaseResult[]): ReturnType<typeof errorRates> =>
    errorRates((isOwn(cases) ? tested.filter(isOwn) : tested).length, errorShares(decision));
  const estimate = (cases: CaseResult[], alpha: number): Estimate =>
    estimateOf(fair(cases), baseline, {
      alpha,
      minDelta: decision.min_delta,
      decide: staging && verdictRule(cases, groups),
    });

  // An edit that reached only probes is not "unchanged".
  const reached = tested.flat();
  const counted = reached.length > 0 && withoutProbes(reached).length === 0 ? reached : totalled(armed);
  const whole = estimate(counted, ratesFor(armed).whole);
  const skills = lines.map((cases) => {
    const [{ target, subject, action }] = cases;
    const own = lines.length === 1 ? whole : estimate(cases, ratesFor(cases).skill);
    return {
      target,
      subject,
      probes: isProbe(action),
      cases: cases.map(({ id }) => id),
      ...own,
      // A skill that the edit did not reach owes no gain.
      min_delta: own.verdict === 'unchanged' ? null : own.min_delta,
      ...attribute(pairsOf(fair(cases)), own.delta),
    };
  });
  const losses = staging && lossesOf(groups, staging);
  const worse = lossesIn({ losses }, 'proven').flatMap(({ cases }) => (cases.length === 1 ? cases : []));
  const staged = staging && {
    worse,
    losses,
    untested_edits: untestedEdits(ordered, staging).map(({ target, name }) => ({ target, name })),
  };
  return {
    baseline,
    ...(baseline === 'without' && armed.some(({ arms }) => arms.without?.lacks) && { keeps_plugin: true }),
    ...whole,
    gate: gateOf([whole, ...skills], staged ?? {}, decision),
    skills,
    ...staged,
    refused: { with: refusedIn(armed, 'with'), baseline: refusedIn(armed, baseline) },
    ...(baseline === 'old' ? findFlips(armed, ALPHA / errorShares(decision)) : {}),
    worse_cases: worseCases(pairsOf(armed), baseline, staging && worse),
    unpaired: ordered.flatMap((each) => {
      const reason = whyUnpaired(each, baseline);
      return reason ? [{ id: each.id, reason }] : [];
    }),
  };
}

function gateOf(
  estimates: Estimate[],
  { losses = [], untested_edits = [] }: Pick<Comparison, 'losses' | 'untested_edits'>,
  { min_delta }: Decision,
): Comparison['gate'] {
  if (estimates.some(failsGate) || lossesIn({ losses }, 'proven').length > 0) return 'failed';
  if (estimates.some(hangsOnUnknown) || losses.length > 0) return 'undecided';
  if (min_delta !== null && untested_edits.length > 0) return 'undecided';
  if (estimates.every(({ verdict }) => verdict === null)) return null;
  return estimates.some(({ min_delta }) => min_delta === 'straddled') ? 'undecided' : 'passed';
}

/** Whether more trials are pointless: the gate has failed, no answer is open, or unknown trials must be settled first. */
export function isSettled(comparison: Comparison): boolean {
  const isOpen = ({ verdict, min_delta }: Estimate): boolean =>
    min_delta ? min_delta === 'straddled' : verdict === 'inconclusive';
  if (isLeftUnknown(comparison)) return true;
  return comparison.gate === 'failed' || (comparison.gate !== 'undecided' && !comparison.skills.some(isOpen));
}

function refusedIn(cases: CaseResult[], arm: 'with' | Baseline): number {
  const wasRefused = ({ denials }: TrialResult): boolean => denials.some(({ by }) => by !== 'hook');
  return cases.flatMap(({ arms }) => arms[arm]?.trials ?? []).filter(wasRefused).length;
}

/** Where trials were staged, only the cases in `proven` are called worse. */
function worseCases(pairs: Pair[], baseline: Baseline, proven?: string[]): Comparison['worse_cases'] {
  return pairs
    .flatMap(({ result, stratum, ...arms }) => {
      if (!stratum || gapOf(stratum) > -1e-9) return [];
      const decide = proven && ((): -1 | 0 => (proven.includes(result.id) ? -1 : 0));
      const { delta, interval, verdict } = estimateOf([result], baseline, { alpha: ALPHA, minDelta: null, decide });
      if (delta === null || !interval || !verdict) return [];
      const [now, before] = [average(scoresOf(arms.with)), average(scoresOf(arms.baseline))];
      return { id: result.id, with: now, baseline: before, delta, interval, verdict };
    })
    .sort((a, b) => a.delta - b.delta);
}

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
