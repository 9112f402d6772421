import type { Scorecard } from '../model/scorecard.ts';
import { totalsOf } from '../score/scorecard.ts';
import { plural } from '../system/text.ts';
import { type Attention, attentionFor } from './attention.ts';
import { comparisonLists } from './comparison-notes.ts';
import { caseLabels, dollars, duration, percent } from './format.ts';

/** The sentences and lists that every kind of report shares, as plain text. */

/** The models, the threshold and the old version; empty where the run had none. */
export function factsLine(card: Scorecard): string {
  const distinct = (values: (string | null)[]): string => [...new Set(values.filter(Boolean))].join(', ');
  const olds = card.provenance.targets.filter(({ arm }) => arm === 'old');
  const facts = {
    model: distinct(card.cases.map(({ model }) => model)),
    judge: distinct(card.cases.map(({ judge_model }) => judge_model)),
    'pass from': distinct(card.cases.map(({ threshold }) => percent(threshold))),
    against: distinct(olds.map(({ git_revision, version }) => git_revision?.slice(0, 8) ?? version)),
  };
  return Object.entries(facts)
    .flatMap(([name, value]) => (value ? [`${name} ${value}`] : []))
    .join('; ');
}

export function spendingLine(card: Scorecard): string {
  const cost =
    card.cost_usd === null
      ? `cost unknown (at least ${dollars(card.known_cost_usd)})`
      : `cost ${dollars(card.cost_usd)}`;
  const reused = card.totals.reused > 0 ? ` (${card.totals.reused} reused)` : '';
  return `${plural(card.totals.trials, 'trial')}${reused}, ${cost}, time ${duration(card.duration_ms)}`;
}

/** Probes have the routing report, and are kept out of these. */
export function totalsLines(card: Scorecard): string[] {
  const cases = card.cases.filter(({ action }) => action !== 'probe');
  if (cases.length === 0) return [spendingLine(card)];
  const { passed, partial, failed, errors, min, max, mean, median } = totalsOf(cases);
  return [
    `${passed} passed, ${partial} partial, ${failed} failed, ${plural(errors, 'error')}`,
    mean === null
      ? 'No score: nothing was measured'
      : `Scores ${percent(min)} to ${percent(max)}, mean ${percent(mean)}, median ${percent(median)}`,
    spendingLine(card),
  ];
}

export function listsOf(card: Scorecard): Attention[] {
  const labels = caseLabels(card.cases);
  return [
    ...(card.comparison ? comparisonLists(card.comparison, (id) => labels.get(id) ?? id) : []),
    ...attentionFor(card),
  ];
}
