import * as z from 'zod';

const evidenceSchema = z.object({
  type: z.enum(['file', 'command', 'quote', 'absence', 'reasoned']),
  /** A path in the packet, with a line or without. */
  reference: z.string().default(''),
  summary: z.string().default(''),
  /** The exact words. Evidence of type `quote` that lacks them is taken to have them in `summary`. */
  quote: z.string().optional(),
});
export type ReviewEvidence = z.infer<typeof evidenceSchema>;

/** A sentence for the judge: one more check of an existing `case`, or the only one of a new case with this `prompt`. */
const proposedCheckSchema = z.object({
  expect: z.string(),
  case: z.string().nullable().default(null),
  prompt: z.string().nullable().default(null),
  files: z.array(z.object({ path: z.string(), content: z.string() })).default([]),
  /** The file to grade, in place of the reply. */
  file: z.string().nullable().default(null),
});
export type ProposedCheck = z.infer<typeof proposedCheckSchema>;

const opinionSchema = z.object({
  criterion_id: z.string().min(1),
  score: z.number().min(0).max(1),
  passed: z.boolean(),
  severity: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['hard', 'quality', 'info']))
    .default('quality'),
  expected: z.string(),
  observed: z.string(),
  evidence: z.array(evidenceSchema),
  likely_cause: z.string().nullable().default(null),
  minimal_fix: z.string().nullable().default(null),
  retest_method: z.string().nullable().default(null),
  check: proposedCheckSchema.nullish(),
});
export type Opinion = z.infer<typeof opinionSchema>;

/** What `output-evaluator` returns. Any totals that it adds are dropped, since code does the arithmetic. */
export const reviewReplySchema = z.object({
  run_id: z.string(),
  criteria: z
    .array(opinionSchema)
    .min(1)
    .refine(
      (all) => new Set(all.map(({ criterion_id }) => criterion_id)).size === all.length,
      'expected each criterion_id once',
    ),
  remaining_human_review_points: z.array(z.string()).default([]),
  recommended_next_action: z.string().nullable().default(null),
});
export type ReviewReply = z.infer<typeof reviewReplySchema>;

const checkedOpinionSchema = opinionSchema.extend({
  /** Why its evidence does not stand; null if it does. */
  unverified: z.string().nullable(),
});
export type CheckedOpinion = z.infer<typeof checkedOpinionSchema>;

/** Only a fault whose evidence stands is worth a check. */
export function checkOf({ check, passed, unverified }: CheckedOpinion): ProposedCheck | null {
  return !passed && !unverified && check?.expect.trim() && (check.case || check.prompt) ? check : null;
}

/** A model's opinions of a skill. They are part of no score, verdict or gate. */
export const reviewSchema = z.object({
  skill: z.string(),
  opinions: z.array(checkedOpinionSchema),
  review_points: z.array(z.string()),
  recommended_next_action: z.string().nullable(),
  /** Where `review --ask` made it. `key` is equal for two reviews of the same packet by the same model. */
  asked: z
    .object({ model: z.string(), key: z.string(), cost_usd: z.number().nullable(), reused: z.boolean() })
    .optional(),
});
export type Review = z.infer<typeof reviewSchema>;
