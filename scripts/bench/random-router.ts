// Runs tune's own splits and decisions against routers on which no description has any effect.

import type { TrialResult } from '../../lib/model/case-result.ts';
import { splitProbes, type TuneProbe, type Unsplit } from '../../lib/plan/probe-splits.ts';
import { type Candidate, searchLoop } from '../../lib/search/loop.ts';
import { tuneStrategy } from '../../lib/search/tune/strategy.ts';
import { hashValue } from '../../lib/system/hash.ts';
import { armOf, caseOf, trialOf } from '../simulate/cases.ts';
import { madeUpCandidate } from '../simulate/improve.ts';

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

type Firing = (description: string, probe: TuneProbe, repeat: number) => boolean;

const FIRED = [{ name: 'skill', own: true, via: 'tool' as const, loaded: true, position: 0 }];

/** The strategy and the candidates of a search in which `firing` says whether a trial loads the skill. */
export function madeUpSearch(probes: TuneProbe[], firing: Firing, rounds: number, isByAuthor = false) {
  const byId = new Map(probes.map((each) => [each.id, each]));
  let made = 0;
  const draw = (description: string, id: string, repeat: number): TrialResult => {
    const probe = byId.get(id);
    const fired = probe !== undefined && firing(description, probe, repeat);
    return trialOf(String(made++), Number(fired === (probe?.role === 'positive')), { skills: fired ? FIRED : [] });
  };
  const prepare = (description: string): Candidate =>
    madeUpCandidate(description, RUNS, (id, version, repeat) =>
      draw(version === 'old' ? 'current' : description, id, repeat),
    );
  const current = probes
    .filter(({ split }) => split !== 'held-out')
    .map(({ id }) =>
      caseOf(id, { with: armOf(Array.from({ length: RUNS }, (_, repeat) => draw('current', id, repeat))) }),
    );
  const strategy = tuneStrategy({ skill: 'skill', description: 'current', current, probes, rounds, isByAuthor });
  return { strategy, prepare };
}

export async function randomSearches({ router, positives, guards, searches }: Simulation) {
  const probes = splitProbes(probesOf({ positive: positives, negative: guards }), 'skill');
  const counts = { better: 0, inconclusive: 0, confirmations: 0 };
  for (let seed = 0; seed < searches; seed++) {
    const firing: Firing = (description, { id, role }, repeat) =>
      (router !== 'no false match' || role === 'positive') &&
      hashValue([seed, description, id]).charAt(router === 'each trial' ? repeat : 0) < '8';
    const { strategy, prepare } = madeUpSearch(probes, firing, ROUNDS);
    const { finding } = await searchLoop(strategy, { prepare, propose: async ({ length }) => `candidate ${length}` });
    const { verdict, held_out } = finding;
    if (verdict === 'better' || verdict === 'inconclusive') counts[verdict]++;
    if (held_out) counts.confirmations++;
  }
  return counts;
}
