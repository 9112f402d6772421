import type { CaseResult } from '../../model/case-result.ts';
import type { Trimming, TrimProof } from '../../model/trimming.ts';
import { leaningCases, lossesOf, stagedGroups } from '../../score/staging.ts';
import type { Extreme } from '../../score/unknown.ts';
import { largestLoss, trialsToRuleOut } from '../../stats/loss-bound.ts';
import { failedGate } from '../judgement.ts';
import type { Conclusion, Trials } from '../loop.ts';
import { creditAt, whyUnknown } from '../scores.ts';
import { STAGED } from '../trials.ts';

/**
 * The chance at each look that the bound is too low. It is divided by the number of versions whose proof has begun.
 * Simulation shows that all the looks together err under 5% of the time.
 */
const TAIL = 0.013;
/** The looks, as multiples of the trials that a perfect result would need. */
const LOOKS = [1.05, 2.1, 3.5];
/** A narrower margin than this gets no more trials for it. */
const NARROWEST = 0.05;

/** The trials of each case and version at which the bound is looked at. They are fixed beforehand. */
export function proofLooks(cases: number, minDelta: number): number[] {
  const least = trialsToRuleOut(Math.max(NARROWEST, Math.abs(minDelta)), TAIL) / cases;
  return [...new Set(LOOKS.map((times) => Math.max(2, Math.ceil(times * least))))];
}

interface Versions {
  shorter: Trials;
  current: Trials;
  /** This one, and those that were dropped for a fall in their first trials. */
  begun: number;
}

type Proven = Conclusion<Pick<Trimming, 'verdict' | 'reason'> & { proof: TrimProof }>;

/**
 * Adds trials until a loss of more than `minDelta` is ruled out, a case is worse, or the looks run out. The shorter
 * version's trials must be fresh. The current one's need not be, since nothing was chosen for how well it did in them.
 */
export async function prove(ids: string[], minDelta: number, { shorter, current, begun }: Versions): Promise<Proven> {
  const byId = new Map<string, CaseResult>();
  const measure = async (some: string[], runs: number): Promise<void> => {
    const before = await current(some, runs);
    for (const each of await shorter(some, runs))
      byId.set(each.id, { ...each, arms: { ...each.arms, old: before.find(({ id }) => id === each.id)?.arms.with } });
  };
  const [first = 2, ...later] = proofLooks(ids.length, minDelta);
  for (let runs = first; ; runs = later.shift() ?? runs) {
    await measure(ids, runs);
    // A case that leans is followed as under `--against`.
    for (let wanted = leaningCases([...byId.values()], STAGED); wanted.size > 0; ) {
      const fewest = Math.min(...wanted.values());
      await measure(
        ids.filter((id) => wanted.get(id) === fewest),
        fewest,
      );
      wanted = leaningCases([...byId.values()], STAGED);
    }
    const results = [...byId.values()];
    const losses = lossesOf(stagedGroups(results, STAGED), STAGED.staging);
    const broken = failedGate(results)?.case;
    const proof = {
      cases: results.map(({ id, arms }) => ({
        id,
        runs: arms.with.trials.length,
        before: arms.old?.score ?? null,
        after: arms.with.score,
      })),
      worse: broken ? [broken] : (losses.find(({ state }) => state !== 'unknown')?.cases ?? []),
      largest_loss: lossAt('worst', results, runs, TAIL / begun),
    };
    const found = (verdict: Trimming['verdict'], reason: Trimming['reason'] = null): Proven => ({
      finding: { verdict, reason, proof },
      compared: results,
    });
    if (proof.worse.length > 0) return found('none', 'worse');
    const isLast = later.length === 0;
    if (losses.length === 0 && proof.largest_loss < -minDelta) return found('shorter');
    if (losses.length > 0 || (isLast && lossAt('best', results, runs, TAIL / begun) < -minDelta))
      return { ...found(null), cause: whyUnknown(results) };
    if (isLast) return found('none', 'loss-possible');
  }
}

/** It rests on the first `runs` trials, since only cases that did badly were given more. */
function lossAt(extreme: Extreme, results: CaseResult[], runs: number, tail: number): number {
  const strata = results.map((result) => {
    const credits = (arm: 'with' | 'old', at: Extreme): number[] =>
      (result.arms[arm]?.trials ?? []).slice(0, runs).map((trial) => creditAt(trial, result, at));
    return { treated: credits('with', extreme), control: credits('old', extreme === 'best' ? 'worst' : 'best') };
  });
  return largestLoss(strata, tail);
}
