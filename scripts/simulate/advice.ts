import type { Estimate } from '../../lib/model/comparison.ts';
import { estimateOf } from '../../lib/score/estimate.ts';
import { armOf, caseOf, trialOf } from './cases.ts';
import { drawScore, type Scores, seeded, type Task } from './worlds.ts';

const MOST_TRIALS = 100;
const CRITERIA = 5;
/** The share of runs that the advice aims to settle. */
const AIM = 0.8;

export interface AdviceCell {
  task: Task;
  scores: Scores;
  cases: number;
  /** The trials of the first run. */
  runs: number;
}

/** What became of one inconclusive run whose author did as each report said. */
export interface Followed {
  /** The numbers of trials that were advised, in order. */
  advice: number[];
  settled: boolean;
  /** The fewest trials at which four in five of the cell's inconclusive runs settle. */
  truth: number;
}

/** Trials are added to those already made, as reuse adds them. Runs that were settled at once are left out. */
export function followAdvice({ task, scores, cases, runs }: AdviceCell, repeats: number, seed: number): Followed[] {
  const random = seeded(seed);
  const arm = (name: keyof Task) =>
    Array.from({ length: MOST_TRIALS }, (_, index) =>
      trialOf(name + index, drawScore(random, task[name], scores, CRITERIA)),
    );
  const open = Array.from({ length: repeats }, () => {
    const suite = Array.from({ length: cases }, () => ({ now: arm('now'), old: arm('old') }));
    return (size: number): Estimate => {
      const results = suite.map(({ now, old }, index) =>
        caseOf(`case-${index}`, { with: armOf(now.slice(0, size)), old: armOf(old.slice(0, size)) }),
      );
      return estimateOf(results, 'old', { alpha: 0.05, minDelta: null });
    };
  }).filter((at) => !isSettled(at(runs)));

  const falls = (size: number): boolean => open.filter((at) => isSettled(at(size))).length < AIM * open.length;
  let truth = task.now === task.old ? MOST_TRIALS : runs + 1;
  while (truth < MOST_TRIALS && falls(truth)) truth = Math.min(MOST_TRIALS, Math.ceil(truth * 1.15));

  return open.map((at) => {
    const advice: number[] = [];
    let estimate = at(runs);
    while (estimate.runs_needed !== null) {
      advice.push(estimate.runs_needed);
      estimate = at(estimate.runs_needed);
    }
    return { advice, settled: isSettled(estimate), truth };
  });
}

function isSettled({ verdict }: Estimate): boolean {
  return verdict !== 'inconclusive';
}
