import type { Interval, TrialResult } from '../../lib/model/case-result.ts';
import { type Comparison, DEFAULT_DECISION } from '../../lib/model/comparison.ts';
import { compareCases, isSettled } from '../../lib/score/comparison.ts';
import { lookSizes } from '../../lib/stats/looks.ts';
import { clopperPearson } from '../../lib/stats/proportion.ts';
import { average, sum } from '../../lib/stats/summary.ts';
import { armOf, caseOf, trialOf } from './cases.ts';
import { drawScore, type Random, type Scores, seeded, type Task } from './worlds.ts';

export interface Cell {
  world: Task[];
  scores: Scores;
  cases: number;
  runs: number;
  maxRuns?: number;
  skills?: number;
}

/** Shares of the simulated runs, but for `trials`, which is the mean per case and arm. */
export interface Rates {
  /** The run, or any skill in it, was called better or worse. */
  called: number;
  worse: number;
  coversCase: number;
  coversDelta: number;
  coversTasks: number;
  trials: number;
}

const gapOf = ({ old, now }: Task): number => now - old;

function covers(interval: Interval | null | undefined, truth: number): number {
  return Number(!!interval && interval[0] <= truth + 1e-9 && truth <= interval[1] + 1e-9);
}

function simulateRun({ world, scores, cases, runs, maxRuns = runs, skills = 1 }: Cell, random: Random): Rates {
  const suite = Array.from({ length: cases }, (_, index) => ({
    task: world[Math.floor(random() * world.length)] ?? { old: 0, now: 0 },
    criteria: 3 + Math.floor(random() * 4),
    subject: { kind: 'skill' as const, name: `skill-${index % skills}` },
    now: [] as TrialResult[],
    old: [] as TrialResult[],
  }));
  const looks = lookSizes(runs, maxRuns);
  const decision = { ...DEFAULT_DECISION, looks: looks.length };
  let comparison: Comparison | null = null;
  for (const size of looks) {
    const results = suite.map((each, index) => {
      for (const arm of ['now', 'old'] as const) {
        while (each[arm].length < size)
          each[arm].push(trialOf(arm + each[arm].length, drawScore(random, each.task[arm], scores, each.criteria)));
      }
      return caseOf(`case-${index}`, { with: armOf(each.now), without: armOf(each.old) }, { subject: each.subject });
    });
    comparison = compareCases(results, decision);
    if (comparison && isSettled(comparison)) break;
  }
  const [first] = suite;
  if (!comparison || !first) throw new Error('A cell needs at least one case.');
  const verdicts = [comparison, ...comparison.skills].map(({ verdict }) => verdict);
  const points = sum(first.now.map(({ score }) => score ?? 0));
  return {
    called: Number(verdicts.includes('better') || verdicts.includes('worse')),
    worse: Number(verdicts.includes('worse')),
    coversCase: covers(clopperPearson(points, first.now.length), first.task.now),
    coversDelta: covers(comparison.interval, average(suite.map(({ task }) => gapOf(task)))),
    coversTasks: covers(comparison.tasks?.interval, average(world.map(gapOf))),
    trials: first.now.length,
  };
}

export function simulateCell(cell: Cell, repeats: number, seed: number): Rates {
  const random = seeded(seed);
  const runs = Array.from({ length: repeats }, () => simulateRun(cell, random));
  const rate = (name: keyof Rates): number => average(runs.map((each) => each[name]));
  return {
    called: rate('called'),
    worse: rate('worse'),
    coversCase: rate('coversCase'),
    coversDelta: rate('coversDelta'),
    coversTasks: rate('coversTasks'),
    trials: rate('trials'),
  };
}
