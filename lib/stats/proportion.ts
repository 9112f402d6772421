import jstat from 'jstat';

/**
 * The Clopper-Pearson interval. `successes` may be fractional, as the sum of scores between 0 and 1 is: such scores
 * vary no more than passes and failures with the same mean, so the interval stays conservative.
 */
export function clopperPearson(successes: number, trials: number, confidence = 0.95): [number, number] {
  const tail = (1 - confidence) / 2;
  const failures = trials - successes;
  return [
    successes < 1e-9 ? 0 : jstat.beta.inv(tail, successes, failures + 1),
    failures < 1e-9 ? 1 : jstat.beta.inv(1 - tail, successes + 1, failures),
  ];
}

/** pass^k: the chance that `k` trials all pass, estimated without bias as C(passes, k) / C(trials, k). */
export function passPowerK(passes: number, trials: number, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passes - drawn) / (trials - drawn);
  return chance;
}
