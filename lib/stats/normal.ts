import jstat from 'jstat';

export function normalCdf(z: number): number {
  return jstat.normal.cdf(z, 0, 1);
}

/** The z beyond which both tails together hold `alpha`. */
export function criticalZ(alpha: number): number {
  return jstat.normal.inv(1 - alpha / 2, 0, 1);
}
