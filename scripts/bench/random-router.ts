// Runs tune's own splits and decisions against routers on which no description has any effect.

import { splitProbes, type TuneProbe, type Unsplit } from '../../lib/plan/probe-splits.ts';
import { search } from '../../lib/search/tune/search.ts';
import { hashValue } from '../../lib/system/hash.ts';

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

export async function randomSearches({ router, positives, guards, searches }: Simulation) {
  const probes = splitProbes(probesOf({ positive: positives, negative: guards }), 'skill');
  const counts = { better: 0, inconclusive: 0, confirmations: 0 };
  for (let seed = 0; seed < searches; seed++) {
    const firing = (description: string, { id, role }: TuneProbe): number => {
      if (router === 'no false match' && role !== 'positive') return 0;
      const digits = [...hashValue([seed, description, id]).slice(0, router === 'each trial' ? RUNS : 1)];
      return digits.filter((digit) => digit < '8').length / digits.length;
    };
    const { verdict, held_out } = await search({
      current: 'current',
      probes,
      candidates: [],
      rounds: ROUNDS,
      objection: () => null,
      measure: async (description, some) => some.map((probe) => ({ ...probe, fired: firing(description, probe) })),
      propose: async (round) => `candidate ${round}`,
    });
    if (verdict === 'better' || verdict === 'inconclusive') counts[verdict]++;
    if (held_out) counts.confirmations++;
  }
  return counts;
}
