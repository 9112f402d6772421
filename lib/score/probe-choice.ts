import { isProbe } from '../model/actions.ts';
import type { CaseResult, TrialResult } from '../model/case-result.ts';
import type { Cause, Listing, Rate } from '../model/routing.ts';
import type { SkillUse } from '../model/trial.ts';
import { clopperPearson } from '../stats/proportion.ts';
import { sum } from '../stats/summary.ts';

/** A case as routing sees it: what it expects, and its measured trials in one arm. */
export interface Observed {
  result: CaseResult;
  expect: 'fire' | 'quiet';
  /** The first of `skills`, under which it is reported. */
  skill: string | null;
  /** A call of any one counts. With none, a call of any of the target's. */
  skills: string[];
  trials: TrialResult[];
}

/** Probes, and conversations in which no skill may fire. */
export function isRouted({ action, selection }: CaseResult): boolean {
  return isProbe(action) || selection.some(({ expect, skills }) => expect === 'quiet' && skills.length === 0);
}

export function observe(result: CaseResult, arm: 'with' | 'alone' = 'with'): Observed {
  const rule = isProbe(result.action) ? result.selection[0] : undefined;
  return {
    result,
    expect: rule?.expect ?? 'quiet',
    skill: rule?.skills[0] ?? null,
    skills: rule?.skills ?? [],
    trials: result.arms[arm]?.trials.filter(({ score }) => score !== null) ?? [],
  };
}

/** The trial's call of one of these skills of the target; with no name, of any. */
export function callOf({ skills }: TrialResult, names: string[]): SkillUse | undefined {
  return skills.find(({ own, name }) => own && (names.length === 0 || names.includes(name)));
}

export function firingRate({ trials }: Observed, skills: string[]): number {
  return trials.filter((trial) => callOf(trial, skills)).length / trials.length;
}

export function rightRate(probe: Observed): number {
  const rate = firingRate(probe, probe.skills);
  return probe.expect === 'fire' ? rate : 1 - rate;
}

const UNHEARD: Partial<Record<Listing['state'], Cause>> = {
  absent: 'not-listed',
  hidden: 'hidden',
  dropped: 'description-dropped',
  cut: 'description-cut',
};

/** Why a trial chose wrongly; null if it did not. A description that never arrived comes before what the model did. */
export function diagnoseProbe(probe: Observed, trial: TrialResult): { cause: Cause; chosen: string | null } | null {
  const call = callOf(trial, probe.skills);
  if (probe.expect === 'quiet') return call ? { cause: 'false-match', chosen: call.name } : null;
  if (call) return null;
  const [winner] = trial.skills;
  const state = probe.result.listed?.state ?? 'whole';
  // Where no skill has a description, the lack of one explains no choice.
  const unlisted = trial.names_only && state === 'dropped' ? undefined : UNHEARD[state];
  return { cause: unlisted ?? conduct(winner, trial), chosen: winner?.name ?? null };
}

function conduct(winner: SkillUse | undefined, { ending }: TrialResult): Cause {
  if (winner) return winner.own ? 'sibling-won' : winner.name.includes(':') ? 'other-plugin-won' : 'bundled-won';
  return ending === 'question' ? 'asked-first' : ending === 'turn-cap' ? 'turn-cap' : 'answered-alone';
}

export interface Share {
  hits: number;
  weight: number;
}

/**
 * The interval takes a unit's trials to agree fully, which is the worst case. Units of unequal weight are worth fewer
 * than their number, by Kish's formula.
 */
export function rateOf(units: Share[][]): Rate {
  const counted = units.flat().filter(({ weight }) => weight > 0);
  if (counted.length === 0) return { rate: null, interval: null, probes: 0 };
  const weights = units.map((unit) => sum(unit.map(({ weight }) => weight)));
  const size = sum(weights) ** 2 / sum(weights.map((weight) => weight ** 2));
  const rate = Math.min(1, sum(counted.map(({ hits }) => hits)) / sum(weights));
  return { rate, interval: clopperPearson(rate * size, size), probes: counted.length };
}
