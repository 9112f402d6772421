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
  options: runOptionsSchema,
  /** The shards that were joined into this run. */
  merged_from: z.array(z.string()).optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** How far a run has come. It is rewritten as trials end. */
export const progressSchema = z.object({
  pid: z.number(),
  host: z.string(),
  finished: z.boolean(),
  total: z.number(),
  done: z.number(),
  errors: z.number(),
  reused: z.number(),
  known_cost_usd: z.number(),
  running: z.array(z.string()),
});
export type Progress = z.infer<typeof progressSchema>;
