// The words of a report that depend on the host.

import { trialsOf } from '../model/case-result.ts';
import { HOSTS, hostIdOf, hostName, unlessUsual } from '../model/host.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { dollars, tokenCount } from './format.ts';

type Hosted = Pick<Scorecard, 'provenance'>;

/** As the subject of a sentence: "Claude chose…". */
export function assistantName(card: Hosted): string {
  return HOSTS[hostIdOf(card.provenance)].assistant;
}

/** After a model's name. The usual host goes without saying. */
export function inHost(card: Hosted): string {
  return unlessUsual(hostIdOf(card.provenance)) ? ` in ${hostName(card.provenance)}` : '';
}

export function sawOnlyNames({ cases }: Scorecard): boolean {
  return cases.flatMap(trialsOf).some(({ names_only }) => names_only);
}

/** What a reader must know of how skills are chosen there; null if nothing. */
export function hostNote(card: Scorecard): string | null {
  const { name, skillLoad } = HOSTS[hostIdOf(card.provenance)];
  if (skillLoad === 'observed' || card.totals.trials === 0) return null;
  const inferred = `On ${name}, that a skill loaded is inferred from a command that reads its file.`;
  return sawOnlyNames(card) ? `${inferred} The model was shown no description, so only the name was tested.` : inferred;
}

/** What a whole run cost. */
export function costText({
  cost_usd,
  known_cost_usd,
  unpriced_tokens,
}: Pick<Scorecard, 'cost_usd' | 'known_cost_usd' | 'unpriced_tokens'>): string {
  if (cost_usd !== null) return dollars(cost_usd);
  if (!unpriced_tokens) return `cost unknown${known_cost_usd > 0 ? ` (at least ${dollars(known_cost_usd)})` : ''}`;
  return `${known_cost_usd > 0 ? `${dollars(known_cost_usd)} and ` : ''}${tokenCount(unpriced_tokens)} at no known price`;
}
