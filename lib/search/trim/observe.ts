// Parts are judged by single checks, since one check that is lost hardly moves the score of a long rubric.

import type { CaseResult } from '../../model/case-result.ts';
import type { CheckRef, PartResult } from '../../model/trimming.ts';
import { type Extreme, missedAt } from '../../score/unknown.ts';
import { permutationTest } from '../../stats/permutation.ts';
import { average, groupBy, reaches, sum } from '../../stats/summary.ts';
import type { Trials } from '../loop.ts';

/** `fails` is a check that fails either way, and so says nothing of a part. */
type Outcome = 'held' | 'fell' | 'rose' | 'fails' | 'unsure';
export type Sighting = { outcome: Outcome; evidence: NonNullable<PartResult['evidence']> };
export type Seen = Map<CheckRef, Sighting>;

/** The fall and the rise in a check's pass rate that are looked into. */
const LEAN = { down: 0.3, up: 0.5 };
/** The current version's trials serve every round and the proof, so it is cheapest to have more of those. */
export const RUNS = { current: 5, most: 8 };

interface Watch {
  now: Trials;
  before(check: CheckRef): Trials;
  /** The trials to start with. */
  runs: number;
  /** Without it, a lean is not followed. */
  level?: number;
  /** The checks have leant already. */
  isSuspect?: boolean;
}

/** Adds trials while a check leans, until one is shown to have fallen. */
export async function observe(checks: CheckRef[], watch: Watch): Promise<Seen> {
  const { now, before, runs: least, level = 0, isSuspect } = watch;
  const seen: Seen = new Map();
  const casesOf = (some: CheckRef[]): string[] => groupBy(some, (each) => each.case).map(([first]) => first.case);
  for (let [open, runs] = [checks, least]; open.length > 0; runs++) {
    const without = await now(casesOf(open), runs);
    for (const source of new Set(open.map(before))) {
      const own = open.filter((check) => before(check) === source);
      const usual = await source(casesOf(own), runs > least || isSuspect ? Math.max(RUNS.current, runs) : runs);
      for (const check of own) {
        const outcome = outcomeOf(check, without, usual, level) ?? (level > 0 && runs < RUNS.most ? null : 'unsure');
        const evidence = { ...check, with: tally(usual, check), without: tally(without, check) };
        if (outcome) seen.set(check, { outcome, evidence });
      }
    }
    const hasFallen = [...seen.values()].some(({ outcome }) => outcome === 'fell');
    open = hasFallen ? [] : open.filter((check) => !seen.has(check));
  }
  return seen;
}

/** Null while it leans. Unknown trials neither clear a part nor blame it. */
function outcomeOf(check: CheckRef, now: CaseResult[], before: CaseResult[], level: number): Outcome | null {
  const worst = { treated: passes(now, check, 'worst'), control: passes(before, check, 'best'), weight: 1 };
  const best = { treated: passes(now, check, 'best'), control: passes(before, check, 'worst'), weight: 1 };
  const rise = average(worst.treated) - average(worst.control);
  if (reaches(-rise, LEAN.down)) return reaches(level, permutationTest([best]).below) ? 'fell' : null;
  if (reaches(rise, LEAN.up)) return reaches(level, permutationTest([worst]).above) ? 'rose' : null;
  return reaches(average(worst.treated), 0.5) ? 'held' : rise < 0 ? 'unsure' : 'fails';
}

function passes(results: CaseResult[], { case: id, check }: CheckRef, extreme: Extreme): number[] {
  const trials = results.find((each) => each.id === id)?.arms.with.trials ?? [];
  return trials.map((trial) => Number(!trial.empty && !missedAt(trial, check, extreme)));
}

function tally(results: CaseResult[], check: CheckRef): { passed: number; trials: number } {
  const known = passes(results, check, 'worst');
  const unknown = sum(passes(results, check, 'best')) - sum(known);
  return { passed: sum(known), trials: known.length - unknown };
}
