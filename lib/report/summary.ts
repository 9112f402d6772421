import { totalled, withoutProbes } from '../model/actions.ts';
import { MODEL_WRITTEN } from '../model/case.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { totalsOf } from '../score/scorecard.ts';
import { plural } from '../system/text.ts';
import { type Attention, attentionFor } from './attention.ts';
import { comparisonLists } from './comparison-notes.ts';
import { caseLabels, dollars, duration, percent } from './format.ts';
import { leadingSentence } from './leading-sentence.ts';
import { reviewList } from './review.ts';
import { suiteQualityList } from './suite-quality.ts';

/** The sentences and lists that every kind of report shares, as plain text. */

/** The models, the threshold, the old version and the drafted cases; empty where the run had none. */
export function factsLine(card: Scorecard): string {
  const distinct = (values: (string | null)[]): string => [...new Set(values.filter(Boolean))].join(', ');
  const olds = card.provenance.targets.filter(({ arm }) => arm === 'old');
  const thresholds = [...new Set(card.cases.map(({ threshold }) => threshold))].sort((a, b) => a - b);
  const drafted = withoutProbes(card.cases).filter(({ tags }) => tags.includes(MODEL_WRITTEN)).length;
  const facts = {
    model: distinct(card.cases.map(({ model }) => model)),
    judge: distinct(card.cases.map(({ judge_model }) => judge_model)),
    'pass from':
      thresholds.length > 1
        ? `${percent(thresholds[0])} to ${percent(thresholds.at(-1))}, by format`
        : distinct(thresholds.map(percent)),
    against: distinct(olds.map(({ git_revision, version }) => git_revision?.slice(0, 8) ?? version)),
    [plural(drafted, 'case')]: drafted > 0 ? MODEL_WRITTEN : '',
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
  const cases = withoutProbes(card.cases);
  if (cases.length === 0) return [spendingLine(card)];
  const { passed, partial, failed, errors, min, max, mean, median, range } = totalsOf(cases);
  return [
    `${passed} passed, ${partial} partial, ${failed} failed, ${plural(errors, 'error')}`,
    mean === null
      ? 'No score: nothing was measured'
      : `Scores ${percent(min)} to ${percent(max)}, mean ${percent(mean)}${range ? ` (${percent(range[0])} to ${percent(range[1])} with the unknown trials)` : ''}, median ${percent(median)}`,
    spendingLine(card),
  ];
}

export function listsOf(card: Scorecard): Attention[] {
  const labels = caseLabels(card.cases);
  const compared = card.comparison ? comparisonLists(card.comparison, (id) => labels.get(id) ?? id) : [];
  return [
    ...attentionFor(card, compared),
    ...suiteQualityList(card),
    ...(card.review ? [reviewList(card.review)] : []),
  ];
}

/** The run's result in a sentence or two. A failed gate and an outage come before any good news. */
export function verdictSentence(card: Scorecard): string {
  const workflows = withoutProbes(card.cases);
  const noun = workflows.length > 0 ? 'case' : 'probe';
  const { cases, passed, errors } = totalsOf(totalled(card.cases));
  const measured = cases - errors;
  const tally = ((): string => {
    if (card.cases.length === 0) return card.hard_gates_passed ? 'Valid, untested.' : 'No case was run.';
    if (measured === 0)
      return card.overall_score === null
        ? 'Nothing was measured, so there is no score.'
        : `No ${noun} has a verdict, since too many trials are unknown.`;
    if (errors > 0)
      return `Incomplete: ${errors} of ${plural(cases, noun)} not measured, and ${passed} of the other ${measured} passed.`;
    return passed === cases
      ? `${cases === 1 ? `The ${noun}` : `All ${cases} ${noun}s`} passed.`
      : `${passed} of ${plural(cases, noun)} passed.`;
  })();
  const { comparison, routing } = card;
  const compared = comparison && measured > 0 && leadingSentence(comparison);
  const missed =
    workflows.length > 0 &&
    routing &&
    routing.failed > 0 &&
    `${routing.failed} of ${plural(routing.probes, 'probe')} failed.`;
  const short = passed < cases || !compared;
  const sentences = errors > 0 ? [tally, compared] : [compared, short && tally];
  return [!card.hard_gates_passed && 'A hard gate failed.', ...sentences, missed].filter(Boolean).join(' ');
}
