export type Random = () => number;

/** A linear congruential generator, of which only the high bits matter here. */
export function seeded(seed: number): Random {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** A task's true mean score in each version. */
export interface Task {
  old: number;
  now: number;
}

function evenly(low: number, high: number): number[] {
  return Array.from({ length: 20 }, (_, index) => low + ((high - low) * index) / 19);
}

const same = (rate: number): Task => ({ old: rate, now: rate });

/** Each world is the tasks from which a suite's cases are drawn, so the truth on tasks like these is known too. */
export const WORLDS = {
  'no change, rates 0.1 to 0.95': evenly(0.1, 0.95).map(same),
  'no change, rates 0.8 to 0.95': evenly(0.8, 0.95).map(same),
  'a loss of a third, from 0.15 to 0.95': evenly(0.15, 0.95).map((old) => ({ old, now: (old * 2) / 3 })),
  'a large gain, from 0.1-0.3 to 0.95': evenly(0.1, 0.3).map((old) => ({ old, now: 0.95 })),
  'small gains, and 1 task in 7 collapses': evenly(0.1, 0.95).map((old, index) =>
    index >= 17 ? { old, now: 0.1 } : { old, now: old + 0.1 },
  ),
} satisfies Record<string, Task[]>;

export const DROP: Task[] = [{ old: 0.9, now: 0.6 }];

export const SCORES = ['binary', 'fractional'] as const;
export type Scores = (typeof SCORES)[number];

/** A fractional score is the share of a rubric's criteria that were met. In one trial in five they stand or fall together. */
export function drawScore(random: Random, rate: number, scores: Scores, criteria: number): number {
  if (scores === 'binary' || random() < 0.2) return Number(random() < rate);
  let met = 0;
  for (let criterion = 0; criterion < criteria; criterion++) met += Number(random() < rate);
  return met / criteria;
}
