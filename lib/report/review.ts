import type { CheckedOpinion, Review } from '../model/review.ts';
import { paint, type Terminal, wrap } from './terminal-text.ts';

function opinionLines(each: CheckedOpinion, terminal: Terminal): string[] {
  const label = each.unverified ? 'unverified' : each.passed ? 'holds' : 'falls short';
  const evidence = each.evidence.map(({ type, reference, quote, summary }) => {
    const words = quote ?? (type === 'quote' ? summary : undefined);
    return [reference, words === undefined ? summary : `"${words}"`].filter(Boolean).join(': ');
  });
  const advice = [
    each.likely_cause && `Likely cause: ${each.likely_cause}`,
    each.minimal_fix && `Smallest fix: ${each.minimal_fix}`,
  ];
  const details = each.unverified ? [`Not counted. ${each.unverified}`] : each.passed ? [] : [...evidence, ...advice];
  return [
    wrap(terminal, `${each.criterion_id} (${label}): ${each.observed}`, 2, 4),
    ...details.flatMap((detail) => (detail ? [wrap(terminal, `- ${detail}`, 4, 6)] : [])),
  ];
}

/** What falls short comes first. */
export function renderReview(review: Review, terminal: Terminal): string {
  const order = ({ unverified, passed }: CheckedOpinion): number => (unverified ? 2 : Number(passed));
  const next = review.recommended_next_action;
  return [
    paint(
      terminal,
      'bold',
      wrap(terminal, `Review of ${review.skill}: a model's opinions, which are no part of the score`),
    ),
    ...review.opinions.toSorted((a, b) => order(a) - order(b)).flatMap((each) => opinionLines(each, terminal)),
    ...review.review_points.map((point) => wrap(terminal, `For a person to judge: ${point}`, 2, 4)),
    ...(next ? [wrap(terminal, `It recommends: ${next}`, 2, 4)] : []),
  ].join('\n');
}
