import type { CheckedOpinion, Review } from '../model/review.ts';
import type { Criterion, Scorecard } from '../model/scorecard.ts';

const PREFIX = 'review:';

/** An opinion is never a gate, and one without evidence has no score. */
function criterionOf({ criterion_id, score, passed, severity, check: _check, ...rest }: CheckedOpinion): Criterion {
  return {
    criterion_id: PREFIX + criterion_id,
    score: rest.unverified ? null : score,
    passed: rest.unverified ? null : passed,
    severity: severity === 'hard' ? 'quality' : severity,
    ...rest,
  };
}

function pointsOf({ opinions, review_points }: Review): string[] {
  const doubts = opinions.flatMap(({ criterion_id, unverified }) =>
    unverified ? [`${criterion_id} is unverified. ${unverified}`] : [],
  );
  return [...doubts, ...review_points].map((point) => `${PREFIX} ${point}`);
}

/** The scorecard with this review in place of any earlier one. What was measured stays exactly as it is. */
export function withReview(card: Scorecard, review: Review): Scorecard {
  const earlier = card.review ? pointsOf(card.review) : [];
  return {
    ...card,
    review,
    criteria: [
      ...card.criteria.filter(({ criterion_id }) => !criterion_id.startsWith(PREFIX)),
      ...review.opinions.map(criterionOf),
    ],
    remaining_human_review_points: [
      ...card.remaining_human_review_points.filter((point) => !earlier.includes(point)),
      ...pointsOf(review),
    ],
  };
}
