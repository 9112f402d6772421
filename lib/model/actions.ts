import type { Action } from './case.ts';

export type ActionKind = Action['kind'];

export interface ActionTraits {
  /** In a session on the run's model, in a session on a scripted model of our own, or in a shell with no host. */
  runsIn: 'session' | 'scripted-session' | 'shell';
  /** What it measures: the work that a request leads to, the choice of a skill alone, or a hook. */
  measures: 'work' | 'choice' | 'hook';
  /** Whether it can be put to a baseline without the target. */
  hasBaseline: boolean;
  /** For a forecast, until the store has seen one: the tokens that a trial uses, and the time that it takes. */
  typical: { input: number; cacheWrite: number; cacheRead: number; output: number; ms: number };
}

const NO_TOKENS = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 };

/** All that the engine, the score and the reports know of each kind of action. */
export const ACTIONS: Record<ActionKind, ActionTraits> = {
  conversation: {
    runsIn: 'session',
    measures: 'work',
    hasBaseline: true,
    // About ten requests, mostly read from the prompt cache.
    typical: { input: 1000, cacheWrite: 25_000, cacheRead: 200_000, output: 6000, ms: 90_000 },
  },
  probe: {
    runsIn: 'session',
    measures: 'choice',
    hasBaseline: false,
    typical: { ...NO_TOKENS, input: 15_000, output: 200, ms: 6000 },
  },
  'wired-hook': {
    runsIn: 'scripted-session',
    measures: 'hook',
    hasBaseline: false,
    typical: { ...NO_TOKENS, ms: 1500 },
  },
  'hook-call': { runsIn: 'shell', measures: 'hook', hasBaseline: false, typical: { ...NO_TOKENS, ms: 100 } },
};

/** Only such trials are paid for, vary by chance, and are reused. */
export function needsModel(kind: ActionKind): boolean {
  return ACTIONS[kind].runsIn === 'session';
}

export function isWork(kind: ActionKind): boolean {
  return ACTIONS[kind].measures === 'work';
}

export function isProbe(kind: ActionKind): boolean {
  return ACTIONS[kind].measures === 'choice';
}

export function isHookTest(kind: ActionKind): boolean {
  return ACTIONS[kind].measures === 'hook';
}

export function withoutProbes<T extends { action: ActionKind }>(cases: T[]): T[] {
  return cases.filter(({ action }) => !isProbe(action));
}

/** Probes have the routing report, so their scores count only in a run that has nothing else. */
export function totalled<T extends { action: ActionKind }>(cases: T[]): T[] {
  const others = withoutProbes(cases);
  return others.length > 0 ? others : cases;
}
