import * as z from 'zod';
import { caseResultSchema, caseVerdictSchema, intervalSchema } from './case-result.ts';
import { HOST_IDS } from './host.ts';
import { problemSchema } from './problem.ts';
import { scorecardSchema } from './scorecard.ts';

/** A run on several models is one ordinary run for each. This record joins them, and is written before the first trial. */
export const groupRecordSchema = z.object({
  format_version: z.literal(1),
  run_id: z.string(),
  skill_name: z.string(),
  scripted: z.boolean(),
  started_at: z.string(),
  judge_host: z.enum(HOST_IDS),
  /** Each as `--models` names it. */
  models: z.array(z.object({ name: z.string(), host: z.enum(HOST_IDS), run_id: z.string() })),
  warnings: z.array(problemSchema),
});
export type GroupRecord = z.infer<typeof groupRecordSchema>;

export const modelCellSchema = z.object({
  model: z.string(),
  /** The lowest of its cases' verdicts. Null where a case without one could lower it. */
  verdict: caseVerdictSchema.nullable(),
  passed: z.number().int(),
  /** Cases with no verdict. */
  unmeasured: z.number().int(),
  /**
   * What the skill does for this model. `helps` and `hurts` are against no skill, and `better`, `worse` and `unchanged`
   * against its old version. `not-needed` passes as well without. Null where there is no comparison.
   */
  effect: z
    .enum(['helps', 'hurts', 'not-needed', 'never-loaded', 'better', 'worse', 'unchanged', 'inconclusive'])
    .nullable(),
  score: z.number().nullable(),
  baseline_score: z.number().nullable(),
  /** Null for a skill that never loaded. */
  delta: z.number().nullable(),
  interval: intervalSchema.nullable(),
  /** For one trial with the skill, without the judge. Each case counts once. */
  cost_usd: z.number().nullable(),
  tokens: z.number().nullable(),
});
export type ModelCell = z.infer<typeof modelCellSchema>;

export const modelRowSchema = z.object({
  /** Its name in the reports. */
  label: z.string(),
  target: z.string().nullable(),
  subject: caseResultSchema.shape.subject,
  /** A skill's selection probes have a row of their own. */
  probes: z.boolean(),
  cases: z.array(z.string()),
  /** In the order of the models. */
  cells: z.array(modelCellSchema),
  /** The models on which every one of these cases passes, and no hard gate fails. */
  passing: z.array(z.string()),
  /** Of those, the one whose known price is lowest. Null where none has a price. */
  cheapest: z.string().nullable(),
});
export type ModelRow = z.infer<typeof modelRowSchema>;

/** What `evaluate --models --json` prints. */
export const groupResultSchema = groupRecordSchema.extend({
  /** Everything planned was measured, on every model. */
  complete: z.boolean(),
  /** Of all the models and the judge. Null if any part of it is unknown. */
  cost_usd: z.number().nullable(),
  known_cost_usd: z.number(),
  duration_ms: z.number(),
  skills: z.array(modelRowSchema),
  models: z.array(groupRecordSchema.shape.models.element.extend({ scorecard: scorecardSchema })),
});
export type GroupResult = z.infer<typeof groupResultSchema>;
export type ModelColumn = GroupResult['models'][number];
