import type { Scorecard } from '../model/scorecard.ts';
import { dollars } from './format.ts';

/** The words of a report that depend on the host. */

/** As the subject of a sentence: "Claude chose…". */
export function hostName(_card: Pick<Scorecard, 'provenance'>): string {
  return 'Claude';
}

/** What became of a skill that was used, as in "never loaded" and in the heading "Loaded". */
export function loadedWord(_card: Pick<Scorecard, 'provenance'>): string {
  return 'loaded';
}

/** What the whole run cost. */
export function costText({ cost_usd, known_cost_usd }: Scorecard): string {
  return cost_usd === null ? `cost unknown (at least ${dollars(known_cost_usd)})` : dollars(cost_usd);
}
