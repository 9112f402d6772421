import type { DryRun, Forecast } from '../../model/dry-run.ts';
import { hostName } from '../../model/host.ts';
import { groupBy } from '../../stats/summary.ts';
import { plural } from '../../system/text.ts';
import { dollars, listed } from '../format.ts';

/** What a plan for several models adds: each one's part, and the judge. */
export function modelLines({ models = [], judge }: DryRun): string[] {
  const parts = models.flatMap(({ name, forecast, skipped }) => [
    `${name}: ${partOf(forecast)}.`,
    ...groupBy(skipped, ({ reason }) => reason).map(([{ id, reason }, ...others]) => {
      const more = others.length > 0 ? ` and ${plural(others.length, 'more case')}` : '';
      return `On ${name}, ${id}${more} would not run: ${reason}`;
    }),
  ]);
  const where = judge && `${listed(judge.models)} on ${hostName(judge)}`;
  return where ? [...parts, `Every model has the same judge: ${where}.`] : parts;
}

function partOf({ trials, to_check, reused, cost_usd }: Forecast): string {
  return [
    `${to_check > 0 ? 'up to ' : ''}${plural(trials, 'trial')}${reused > 0 ? ' to run' : ''}`,
    reused > 0 && `${reused} reused`,
    cost_usd === null ? 'cost unknown' : cost_usd > 0 && `about ${dollars(cost_usd)}`,
  ]
    .filter(Boolean)
    .join(', ');
}
