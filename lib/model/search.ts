// What `tune` and `improve` have in common. They are one search, with two kinds of edit.

import * as z from 'zod';
import { stopSchema } from './scorecard.ts';

export const searchSettingsSchema = z.object({
  /** The skill's file. */
  file: z.string(),
  rounds: z.number().int(),
  proposerModel: z.string(),
});
export type SearchSettings = z.infer<typeof searchSettingsSchema>;

/** What `--resume` needs beyond the manifest and the pool. */
export interface SearchState {
  settings: SearchSettings;
  /** Covers the skill's text and the cases. */
  fingerprint: string;
}

/** What `--dry-run --json` prints, and what a search announces. It assumes that every round is used and nothing is reused. */
export const searchPlanSchema = z.object({
  skill: z.string(),
  candidates: z.number().int(),
  trials: z.number().int(),
  cost_usd: z.number().nullable(),
  basis: z.string(),
  payer: z.string().nullable(),
  /** What would limit the result. */
  notes: z.array(z.string()),
});
export type SearchPlan = z.infer<typeof searchPlanSchema>;

/** Null if the search did not finish. */
export const searchVerdictSchema = z.enum(['better', 'inconclusive', 'none']).nullable();
export type SearchVerdict = z.infer<typeof searchVerdictSchema>;

export const searchOutcomeSchema = z.object({
  format_version: z.literal(1),
  run_id: z.string(),
  skill: z.string(),
  file: z.string(),
  scripted: z.boolean(),
  /** The change on offer: null unless the verdict is `better` or `inconclusive`. */
  diff: z.string().nullable(),
  applied: z.boolean(),
  /** Why the search did not finish. */
  stop: stopSchema.extend({ from_api: z.boolean() }).nullable(),
  /** Finishes the search or, with `--apply`, applies what it found. */
  resume_command: z.string(),
  notes: z.array(z.string()),
  cost_usd: z.number().nullable(),
});
export type SearchOutcome = z.infer<typeof searchOutcomeSchema>;

/** How the note begins that says why `--apply` wrote nothing. */
export const NOT_APPLIED = 'Nothing was applied';

/** Why a step of a search gave nothing. */
export interface Cause {
  message: string;
  from_api: boolean;
}
