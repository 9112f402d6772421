import * as z from 'zod';

export const JUDGED = ['met', 'partly', 'missing', 'n/a'] as const;

const quoteSchema = z.object({ file: z.string(), line: z.number().int(), quote: z.string() });
export type Citation = z.infer<typeof quoteSchema>;

export const auditCriterionSchema = z.object({
  criterion_id: z.string(),
  expected: z.string(),
  /** `open` awaits a judgement. */
  status: z.enum([...JUDGED, 'open']),
  observed: z.string(),
  evidence: z.array(quoteSchema),
  decided_by: z.enum(['code', 'judgement']).nullable(),
  /** Whether a judgement may settle or overturn it. What code can prove is final. */
  judgeable: z.boolean(),
  /** `hard`: the file does not load as meant. `info`: house style. */
  severity: z.enum(['hard', 'quality', 'info']),
  /** From 1, the first to fix. */
  priority: z.number().int(),
  fix: z.string(),
});
export type AuditCriterion = z.infer<typeof auditCriterionSchema>;

/** One skill or agent, as it was examined. */
export const auditedSchema = z.object({
  /** `plugin:name`. */
  id: z.string(),
  kind: z.enum(['skill', 'agent']),
  /** Absolute. */
  file: z.string(),
  /** The hash of each file that may be quoted, by absolute path. */
  hashes: z.record(z.string(), z.string()),
  criteria: z.array(auditCriterionSchema),
});
export type Audited = z.infer<typeof auditedSchema>;

export const auditScorecardSchema = z.object({
  format_version: z.literal(1),
  audit_id: z.string(),
  preset: z.enum(['house-style']).nullable(),
  /** No criterion is open. */
  complete: z.boolean(),
  hard_gates_passed: z.boolean(),
  overall_score: z.number().nullable(),
  subjects: z.array(
    auditedSchema.extend({
      /** Met counts 1 and partly met a half, out of the criteria that apply. Null while any is open. */
      points: z.number().nullable(),
      out_of: z.number().int().nullable(),
      rating: z.enum(['complete', 'needs-work', 'stub', 'broken']).nullable(),
    }),
  ),
  /** The most useful first. */
  actions: z.array(
    z.object({
      subject: z.string(),
      criterion_id: z.string(),
      status: z.enum(['missing', 'partly']),
      /** Code went by a pattern, and no judgement has agreed yet. */
      unconfirmed: z.boolean(),
      file: z.string(),
      line: z.number().int().nullable(),
      observed: z.string(),
      fix: z.string(),
    }),
  ),
});
export type AuditScorecard = z.infer<typeof auditScorecardSchema>;

export const judgementSchema = z.strictObject({
  subject: z.string(),
  criterion_id: z.string(),
  status: z.enum(JUDGED),
  reason: z.string().min(1),
  quotes: z.array(z.string()).default([]),
  fix: z.string().optional(),
});
export type Judgement = z.infer<typeof judgementSchema>;

export const judgementsSchema = z.strictObject({ judgements: z.array(judgementSchema).min(1) });
