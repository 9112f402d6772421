// How often tune reports a gain where there is none to find.
import type { Benchmark } from './main.ts';
import { met, printTable } from './measure.ts';
import { ROUTERS, randomSearches } from './random-router.ts';

const SEARCHES = 2000;
const SIZES = [
  [10, 10],
  [20, 20],
  [40, 4],
  [100, 4],
] as const;

export const benchmark: Benchmark = async () => {
  const share = (count: number): string => `${((100 * count) / SEARCHES).toFixed(1)}%`;
  const rows: string[][] = [];
  for (const router of ROUTERS) {
    for (const [positives, guards] of SIZES) {
      const { better, inconclusive } = await randomSearches({ router, positives, guards, searches: SEARCHES });
      rows.push([
        router,
        `${positives} + ${guards}`,
        share(inconclusive),
        share(better),
        met(better <= 0.05 * SEARCHES),
      ]);
    }
  }
  printTable(
    [`Random router, ${SEARCHES} searches`, 'Positives + negatives', 'Inconclusive', 'Better', 'At most 5%'],
    rows,
  );
};
