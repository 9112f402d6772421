// Runs tune's own splits and decisions against routers on which no description has any effect.

import type { ArmResult } from '../../lib/model/case-result.ts';
import { splitProbes, type TuneProbe, type Unsplit } from '../../lib/plan/probe-splits.ts';
import { type Candidate, searchLoop } from '../../lib/search/loop.ts';
import { tuneStrategy } from '../../lib/search/tune/strategy.ts';
import { hashValue } from '../../lib/system/hash.ts';
import { armOf, caseOf, trialOf } from '../simulate/cases.ts';

const RUNS = 3;
const ROUNDS = 3;

/**
 * `each trial` tosses a coin for every trial. `each wording` repeats itself for one description and prompt, as a real model
 * mostly does. `no false match` does that too and never fires wrongly, so that no candidate is rejected: the hardest case.
 */
export const ROUTERS = ['each trial', 'each wording', 'no false match'] as const;

export interface Simulation {
  router: (typeof ROUTERS)[number];
  positives: number;
  guards: number;
  searches: number;
}

export function probesOf(counts: Partial<Record<TuneProbe['role'], number>>): Unsplit[] {
  return (['positive', 'negative', 'sibling'] as const).flatMap((role) =>
    Array.from({ length: counts[role] ?? 0 }, (_, index) => {
      const id = `${role} ${index}`;
      return { id, prompt: id, role, unit: id, split: null };
    }),
  );
}

type Firing = (description: string, probe: TuneProbe) => number;

const FIRED = trialOf('', 1, { skills: [{ name: 'skill', own: true, via: 'tool', loaded: true, position: 0 }] });
const QUIET = trialOf('', 1);

/** The strategy and the candidates of a search in which `firing` gives the share of trials that load the skill. */
export function madeUpSearch(probes: TuneProbe[], firing: Firing, rounds: number, isByAuthor = false) {
  const arm = (description: string, probe: TuneProbe): ArmResult => {
    const fired = Math.round(firing(description, probe) * RUNS);
    return armOf(Array.from({ length: RUNS }, (_, index) => (index < fired ? FIRED : QUIET)));
  };
  const named = (ids: string[]): TuneProbe[] => probes.filter(({ id }) => ids.includes(id));
  const prepare = (id: string): Candidate => ({
    id,
    measure: async (ids) => named(ids).map((each) => caseOf(each.id, { with: arm(id, each) })),
    compare: async (ids) =>
      named(ids).map((each) => caseOf(each.id, { old: arm('current', each), with: arm(id, each) })),
  });
  const current = probes
    .filter(({ split }) => split !== 'held-out')
    .map((each) => caseOf(each.id, { with: arm('current', each) }));
  const strategy = tuneStrategy({ skill: 'skill', description: 'current', current, probes, rounds, isByAuthor });
  return { strategy, prepare };
}

export async function randomSearches({ router, positives, guards, searches }: Simulation) {
  const probes = splitProbes(probesOf({ positive: positives, negative: guards }), 'skill');
  const counts = { better: 0, inconclusive: 0, confirmations: 0 };
  for (let seed = 0; seed < searches; seed++) {
    const firing = (description: string, { id, role }: TuneProbe): number => {
      if (router === 'no false match' && role !== 'positive') return 0;
      const digits = [...hashValue([seed, description, id]).slice(0, router === 'each trial' ? RUNS : 1)];
      return digits.filter((digit) => digit < '8').length / digits.length;
    };
    const { strategy, prepare } = madeUpSearch(probes, firing, ROUNDS);
    const { finding } = await searchLoop(strategy, { prepare, propose: async ({ length }) => `candidate ${length}` });
    const { verdict, held_out } = finding;
    if (verdict === 'better' || verdict === 'inconclusive') counts[verdict]++;
    if (held_out) counts.confirmations++;
  }
  return counts;
}
