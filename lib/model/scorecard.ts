import * as z from 'zod';
import { caseResultSchema, intervalSchema, partsSchema } from './case-result.ts';
import { comparisonSchema, DEFAULT_DECISION, decisionSchema } from './comparison.ts';
import { problemSchema } from './problem.ts';
import { requestSchema } from './request.ts';
import { reviewSchema } from './review.ts';
import { routingSchema } from './routing.ts';
import { suiteQualitySchema } from './suite-quality.ts';

export const criterionSchema = z.looseObject({
  criterion_id: z.string(),
  score: z.number().nullable(),
  passed: z.boolean().nullable(),
  severity: z.enum(['hard', 'quality', 'info']),
  expected: z.unknown(),
  observed: z.unknown(),
  evidence: z.array(z.unknown()),
});
export type Criterion = z.infer<typeof criterionSchema>;

export const provenanceSchema = z.object({
  skill_lab_version: z.string(),
  /** `claude` or `codex`. Absent means Claude Code. */
  host: z.string().optional(),
  host_version: z.string().nullable().optional(),
  /** Null on another host. */
  claude_version: z.string().nullable(),
  /** Raised when the judge's instructions or evidence change. Absent means 1. */
  judge_version: z.number().int().optional(),
  /** From each model as it was asked for to its full id. */
  models: z.record(z.string(), z.string()),
  /** The credential that paid. */
  payer: z.string().nullable(),
  targets: z.array(
    z.object({
      name: z.string(),
      version: z.string().nullable(),
      arm: z.enum(['with', 'old']),
      git_revision: z.string().nullable(),
      /** The object in the pool that lists its files as they were tested. */
      snapshot: z.string(),
      parts: partsSchema,
    }),
  ),
});
export type Provenance = z.infer<typeof provenanceSchema>;

export const stopSchema = z.object({
  reason: z.enum(['usage_limit', 'login_failed', 'repeated_errors', 'budget_exhausted', 'manual_stop', 'error']),
  message: z.string(),
  /** After a budget stop, a limit under which the run should finish. */
  needed_usd: z.number().optional(),
});
/** Why a run launched no more trials. */
export type Stop = z.infer<typeof stopSchema>;

export const totalsSchema = z.object({
  cases: z.number().int(),
  passed: z.number().int(),
  partial: z.number().int(),
  failed: z.number().int(),
  /** Cases with no verdict. */
  errors: z.number().int(),
  min: z.number().nullable(),
  max: z.number().nullable(),
  mean: z.number().nullable(),
  median: z.number().nullable(),
  /** The least and the most that the mean can be. Absent where no trial is unknown. */
  range: intervalSchema.optional(),
  trials: z.number().int(),
  reused: z.number().int(),
});
export type Totals = z.infer<typeof totalsSchema>;

/** The totals under the names of `claude plugin eval`, for scripts that read its `--json`. */
export const aggregatesSchema = z.object({
  casesTotal: z.number().int(),
  casesPassed: z.number().int(),
  overallScore: z.number().nullable(),
  overallPassRate: z.number().nullable(),
  /** Absent where no case was measured both with and without the target. */
  meanDelta: z.number().optional(),
});
export type Aggregates = z.infer<typeof aggregatesSchema>;

/** Arguments for the commands that carry on from a run. Paths are from the folder in which it ran. */
export const scopeSchema = z.object({
  paths: z.array(z.string()),
  /** The flags that chose the cases, what they are compared with, and the number of trials. */
  filters: z.array(z.string()),
  comparison: z.array(z.string()),
  amount: z.array(z.string()),
  /** For each skill that fell short, the arguments of each search that would start on it. */
  searches: z.array(
    z.object({
      target: z.string(),
      skill: z.string(),
      tune: z.array(z.string()).optional(),
      improve: z.array(z.string()).optional(),
    }),
  ),
});
export type Scope = z.infer<typeof scopeSchema>;

export const scorecardSchema = z.object({
  format_version: z.literal(1),
  run_id: z.string(),
  skill_name: z.string(),
  /** A rehearsal against a scripted model: it says nothing about a real one. */
  scripted: z.boolean(),
  /** Everything planned was measured. */
  complete: z.boolean(),
  stop_reason: z.enum([
    'passed',
    'below_threshold',
    'hard_gate_failed',
    'untested',
    ...stopSchema.shape.reason.options,
  ]),
  stop: stopSchema.nullable(),
  overall_score: z.number().nullable(),
  hard_gates_passed: z.boolean(),
  criteria: z.array(criterionSchema),
  best_checkpoint: z.looseObject({ id: z.string(), path: z.string(), score: z.number() }).nullable(),
  remaining_human_review_points: z.array(z.string()),
  /** What this run spent, judge and retries included. Null if any part of it is unknown. */
  cost_usd: z.number().nullable(),
  /** The part that is known. */
  known_cost_usd: z.number(),
  /** The tokens that it used at no known price, the judge's included. */
  unpriced_tokens: z.number().optional(),
  started_at: z.string(),
  duration_ms: z.number(),
  request: requestSchema.optional(),
  /** The flags that another run needs in order to repeat these trials. */
  flags: z.array(z.string()),
  scope: scopeSchema.optional(),
  shard: z.object({ index: z.number(), count: z.number() }).nullable(),
  provenance: provenanceSchema,
  totals: totalsSchema,
  aggregates: aggregatesSchema,
  cases: z.array(caseResultSchema),
  /** Under `--changed`, the ids of the cases that it left out. Nothing is known of them. */
  not_run: z.array(z.string()).optional(),
  /** For each target that has any, the parts that no case exercised. */
  untested: z.array(partsSchema.extend({ target: z.string() })),
  /** What the trials show of the suite itself. */
  suite_quality: suiteQualitySchema.optional(),
  /** Null where the run has no probes. */
  routing: routingSchema.nullable().default(null),
  /** Null with one arm. */
  comparison: comparisonSchema.nullable(),
  decision: decisionSchema.default(DEFAULT_DECISION),
  /** Present once `output-evaluator`'s reply has been folded in. */
  review: reviewSchema.optional(),
  /** What stopped a case from loading. */
  problems: z.array(problemSchema),
  warnings: z.array(problemSchema),
});
export type Scorecard = z.infer<typeof scorecardSchema>;
