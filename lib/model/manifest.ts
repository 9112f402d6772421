import * as z from 'zod';
import { runOptionsSchema } from './options.ts';
import { provenanceSchema } from './scorecard.ts';

/** Where a run came from. It is written before the first trial. */
export const manifestSchema = z.object({
  format_version: z.literal(1),
  run_id: z.string(),
  workflow: z.string(),
  skill_name: z.string(),
  platform: z.string(),
  plugin_version: z.string(),
  input_hash: z.string(),
  eval_suite_hash: z.string(),
  /** The cases of all shards, in order. */
  case_ids: z.array(z.string()).default([]),
  started_at: z.string(),
  budgets: z.object({ max_iterations: z.number().int() }),
  checkpoints: z.array(z.unknown()),
  scripted: z.boolean(),
  provenance: provenanceSchema,
  /** The host's other versions, from which the run may have cases. */
  earlier_versions: z.array(z.string()).optional(),
  options: runOptionsSchema,
  /** Where it ran, so that it can be resumed after a move. */
  origin: z.object({ cwd: z.string(), store: z.string() }).optional(),
  /** The keys of its trials. Until the run has finished, a prune spares every trial stored under them. */
  slots: z.array(z.string()).default([]),
  /** The run on several models of which this is one. */
  group: z.string().optional(),
  /** The shards that were joined into this run. */
  merged_from: z.array(z.string()).optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** What a run has spent, its resumptions included. */
export const spendingSchema = z.object({
  known_cost_usd: z.number(),
  /** Something was paid for whose price is not known. */
  cost_unknown: z.boolean(),
  /** What a cost limit counts for that. */
  assumed_cost_usd: z.number(),
  /** The tokens of that, as far as they were reported. */
  unpriced_tokens: z.number().optional(),
});
export type Spending = z.infer<typeof spendingSchema>;

/** Null if any part of it is unknown. */
export function totalCostUsd({ known_cost_usd, cost_unknown }: Spending): number | null {
  return cost_unknown ? null : known_cost_usd;
}

/** How far a run has come since it was started or last resumed. It is rewritten as trials end. */
export const progressSchema = spendingSchema.extend({
  pid: z.number(),
  host: z.string(),
  updated_at: z.string(),
  /** Earlier starts included. */
  elapsed_ms: z.number(),
  finished: z.boolean(),
  total: z.number(),
  done: z.number(),
  errors: z.number(),
  reused: z.number(),
  running: z.array(z.string()),
});
export type Progress = z.infer<typeof progressSchema>;
