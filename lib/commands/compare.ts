import type { RunComparison } from '../model/comparison.ts';
import { refuse } from '../model/problem.ts';
import type { Request } from '../model/request.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { compareRuns } from '../score/compare-runs.ts';
import { Store } from '../store/store.ts';

/** Compares the two runs that a request's `paths` name. */
export function compareStored({ options }: Request): { result: RunComparison; cards: Scorecard[] } {
  const [older, newer, ...more] = options.paths ?? [];
  if (older === undefined || newer === undefined || more.length > 0)
    refuse('USAGE', null, 'A comparison takes two runs.', 'Give the earlier one, and then the later one.');
  const store = new Store(options.store);
  const [before, now] = [store.findRun(older).scorecard(), store.findRun(newer).scorecard()];
  return { result: compareRuns(before, now, options.minDelta ?? null), cards: [before, now] };
}
