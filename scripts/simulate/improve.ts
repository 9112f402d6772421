// Puts made-up trials, whose truth is known, through the product's own split, staging, gates and confirmation.

import type { CaseResult, TrialResult } from '../../lib/model/case-result.ts';
import type { Split } from '../../lib/model/improvement.ts';
import { decideCase } from '../../lib/score/case-verdict.ts';
import { nextTrials } from '../../lib/score/comparison.ts';
import { splitCases } from '../../lib/search/improve/split.ts';
import { improveStrategy } from '../../lib/search/improve/strategy.ts';
import { judgementOf } from '../../lib/search/judgement.ts';
import { type Candidate, searchLoop } from '../../lib/search/loop.ts';
import { STAGED } from '../../lib/search/trials.ts';
import { armOf, caseOf, trialOf } from './cases.ts';
import { drawScore, type Scores, seeded, type Task } from './worlds.ts';

export interface SearchCell {
  /** Each case's true mean score, in the current version and in every candidate. */
  tasks: Task[];
  scores: Scores;
  runs: number;
}

export interface SearchRates {
  /** The share of the searches that ended with an edit that `--apply` would write. */
  offered: number;
  /** The share of the candidates that gained in training and were then rejected for breaking a case. */
  broke: number;
  /** The mean of a search, with the first measurement of the current version. */
  trials: number;
}

const ROUNDS = 3;
const DEMANDS = { threshold: 0.8, allOrNothing: false, hard: [], selection: [], isProbe: false };
const LOADED = { skills: [{ name: 'greet', own: true, via: 'tool' as const, loaded: true, position: 0 }] };

export function alike(count: number, old: number, now = old): Task[] {
  return Array.from({ length: count }, () => ({ old, now }));
}

/** A candidate whose trials `draw` makes, one at a time. They are staged by the rule that `measureStaged` follows. */
export function madeUpCandidate(
  id: string,
  runs: number,
  draw: (caseId: string, version: keyof Task, repeat: number) => TrialResult,
): Candidate {
  const grown = (caseId: string, version: keyof Task, size: number, trials: TrialResult[] = []) => {
    while (trials.length < size) trials.push(draw(caseId, version, trials.length));
    return armOf(trials);
  };
  // A second comparison for one purpose finds the trials of the first, as it would in the store.
  const stored = new Map<string, CaseResult>();
  const resultFor = (purpose: string, caseId: string): CaseResult => {
    const result = stored.get(purpose + caseId) ?? caseOf(caseId, { with: armOf([]) });
    stored.set(purpose + caseId, result);
    return result;
  };
  return {
    id,
    measure: async (ids) => ids.map((each) => decided(each, { with: grown(each, 'now', runs) })),
    async compare(ids, purpose, { leastRuns = 1 } = {}) {
      const results = ids.map((each) => resultFor(purpose, each));
      for (let next = new Map(ids.map((each) => [each, leastRuns])); next.size > 0; next = nextTrials(results, STAGED))
        for (const { id: each, arms } of results) {
          arms.old = grown(each, 'old', next.get(each) ?? 0, arms.old?.trials);
          arms.with = grown(each, 'now', next.get(each) ?? 0, arms.with.trials);
        }
      return judgementOf(results, STAGED);
    },
  };
}

function decided(id: string, arms: CaseResult['arms']): CaseResult {
  return caseOf(id, arms, { threshold: DEMANDS.threshold, ...decideCase(arms.with.trials, DEMANDS) });
}

/** A search whose candidates are made up, so that its proposals can be empty. */
export function searchOver(current: CaseResult[], split: Split, rounds: number, prepare: () => Candidate) {
  const strategy = improveStrategy({ split, current, rounds, names: {}, sizeWith: () => null });
  return searchLoop(strategy, { propose: async () => ({ edits: [], explanation: '' }), prepare });
}

export async function simulateSearches(
  { tasks, scores, runs }: SearchCell,
  repeats: number,
  seed: number,
): Promise<SearchRates> {
  const random = seeded(seed);
  const counts = { offered: 0, guarded: 0, broke: 0, trials: 0, candidates: 0 };
  const draw = (id: string, version: keyof Task): TrialResult =>
    trialOf(String(counts.trials++), drawScore(random, tasks[Number(id)]?.[version] ?? 0, scores, 4), LOADED);
  const prepare = (): Candidate => madeUpCandidate(String(counts.candidates++), runs, draw);
  for (let repeat = 0; repeat < repeats; repeat++) {
    const current = tasks.map((_, index) =>
      decided(String(index), { with: armOf(Array.from({ length: runs }, () => draw(String(index), 'old'))) }),
    );
    const { edits, attempts } = (await searchOver(current, splitCases(current, 'greet', true), ROUNDS, prepare))
      .finding;
    const broke = attempts.filter(({ rejection }) => rejection?.reason === 'breaks-case').length;
    counts.offered += Number(edits !== null);
    counts.broke += broke;
    counts.guarded += broke + attempts.filter(({ rejection }) => !rejection).length;
  }
  return {
    offered: counts.offered / repeats,
    broke: counts.broke / Math.max(1, counts.guarded),
    trials: counts.trials / repeats,
  };
}
