import { type CheckedOpinion, checkOf, type Review } from '../model/review.ts';
import type { Attention, Item } from './items.ts';

const SHORTFALLS_IN_SHORT = 2;

function opinionItem(each: CheckedOpinion): Item {
  const label = each.unverified ? 'unverified' : each.passed ? 'holds' : 'falls short';
  const evidence = each.evidence.map(({ type, reference, quote, summary }) => {
    const words = quote || (type === 'quote' ? summary : undefined);
    return [reference, words === undefined ? summary : `"${words}"`].filter(Boolean).join(': ');
  });
  const check = checkOf(each);
  const advice = [
    each.likely_cause && `Likely cause: ${each.likely_cause}`,
    each.minimal_fix && `Smallest fix: ${each.minimal_fix}`,
    check && `Proposed check, for ${check.case || `a new case, "${check.prompt}"`}: ${check.expect}`,
  ];
  const details = each.unverified ? [`Not counted. ${each.unverified}`] : each.passed ? [] : [...evidence, ...advice];
  return {
    text: `${each.criterion_id} (${label}): ${each.observed}`,
    details: details.flatMap((detail) => detail || []),
  };
}

/** What falls short comes first. */
export function reviewList(review: Review): Attention {
  const order = ({ unverified, passed }: CheckedOpinion): number => (unverified ? 2 : Number(passed));
  const next = review.recommended_next_action;
  const opinions = review.opinions.toSorted((a, b) => order(a) - order(b));
  const advice = next ? [{ text: `It recommends: ${next}` }] : [];
  const shortfalls = opinions.filter((each) => order(each) === 0).slice(0, SHORTFALLS_IN_SHORT);
  return {
    title: `Review of ${review.skill}: a model's opinions, which are no part of the score`,
    items: [
      ...opinions.map(opinionItem),
      ...review.review_points.map((point) => ({ text: `For a person to judge: ${point}` })),
      ...advice,
    ],
    short: [...shortfalls.map((each) => ({ text: opinionItem(each).text })), ...advice],
  };
}
