// Puts made-up trials, whose truth is known, through the product's own split, guards and confirmation.

import type { CaseResult } from '../../lib/model/case-result.ts';
import type { Split } from '../../lib/model/improvement.ts';
import { decideCase } from '../../lib/score/case-verdict.ts';
import { splitCases } from '../../lib/search/improve/split.ts';
import { improveStrategy } from '../../lib/search/improve/strategy.ts';
import { type Candidate, searchLoop } from '../../lib/search/loop.ts';
import { armOf, caseOf, trialOf } from './cases.ts';
import { drawScore, type Random, type Scores, seeded, type Task } from './worlds.ts';

export interface SearchCell {
  /** Each case's true mean score, in the current version and in every candidate. */
  tasks: Task[];
  scores: Scores;
  runs: number;
}

export interface SearchRates {
  /** Shares of the searches. */
  better: number;
  inconclusive: number;
  /** The share of the candidates that met the guards and were rejected for breaking a case. */
  broke: number;
}

const ROUNDS = 3;
const DEMANDS = { threshold: 0.8, allOrNothing: false, hard: [], selection: [], isProbe: false };
const LOADED = { skills: [{ name: 'greet', own: true, via: 'tool' as const, loaded: true, position: 0 }] };

export function alike(count: number, old: number, now = old): Task[] {
  return Array.from({ length: count }, () => ({ old, now }));
}

/** A search whose candidates are made up, so that its proposals can be empty. */
export function searchOver(current: CaseResult[], split: Split, rounds: number, prepare: () => Candidate) {
  const strategy = improveStrategy({ split, current, rounds, mayAddRuns: true, names: {}, sizeWith: () => null });
  return searchLoop(strategy, { propose: async () => ({ edits: [], explanation: '' }), prepare });
}

function simulateSearch({ tasks, scores, runs }: SearchCell, random: Random): ReturnType<typeof searchOver> {
  let made = 0;
  const arm = (rate: number, size: number) =>
    armOf(Array.from({ length: size }, () => trialOf(String(made++), drawScore(random, rate, scores, 4), LOADED)));
  const measure = (id: string, version: keyof Task, size: number, isCompared: boolean): CaseResult => {
    const task = tasks[Number(id)] ?? { old: 0, now: 0 };
    const arms = { with: arm(task[version], size), old: isCompared ? arm(task.old, size) : undefined };
    return caseOf(id, arms, { threshold: DEMANDS.threshold, ...decideCase(arms.with.trials, DEMANDS) });
  };
  const current = tasks.map((_, index) => measure(String(index), 'old', runs, false));
  const prepare = (): Candidate => ({
    id: String(made++),
    measure: async (ids) => ids.map((id) => measure(id, 'now', runs, false)),
    compare: async (ids, _, leastRuns) => ids.map((id) => measure(id, 'now', Math.max(runs, leastRuns), true)),
  });
  return searchOver(current, splitCases(current, 'greet', true), ROUNDS, prepare);
}

export async function simulateSearches(cell: SearchCell, repeats: number, seed: number): Promise<SearchRates> {
  const random = seeded(seed);
  const counts = { better: 0, inconclusive: 0, guarded: 0, broke: 0 };
  for (let repeat = 0; repeat < repeats; repeat++) {
    const { verdict, attempts } = (await simulateSearch(cell, random)).finding;
    if (verdict === 'better' || verdict === 'inconclusive') counts[verdict]++;
    const broke = attempts.filter(({ rejection }) => rejection?.reason === 'breaks-case').length;
    counts.broke += broke;
    counts.guarded += broke + attempts.filter(({ rejection }) => !rejection).length;
  }
  return {
    better: counts.better / repeats,
    inconclusive: counts.inconclusive / repeats,
    broke: counts.broke / Math.max(1, counts.guarded),
  };
}
