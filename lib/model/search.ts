// What every kind of search has in common.

import * as z from 'zod';
import { dryRunSchema } from './dry-run.ts';
import { notAppliedSchema, type Restriction } from './reason.ts';
import { stopSchema } from './scorecard.ts';

export const searchSettingsSchema = z.object({
  /** The skill's file. */
  file: z.string(),
  rounds: z.number().int(),
  proposerModel: z.string(),
});
export type SearchSettings = z.infer<typeof searchSettingsSchema>;

/** What `--resume` needs beyond the manifest and the pool. */
export interface SearchState<Settings, Proposal, Edits> {
  settings: Settings;
  /** Covers the skill's text and the cases. */
  fingerprint: string;
  /** By round. */
  proposals: Proposal[];
  /** The edits on offer. The hash shows whether the secrets in them have been put back as they were. */
  offer?: { edits: Edits; hash: string };
}

export interface Rejection<Why> {
  reason: Why;
  /** A proposer may read it, so it says nothing of any case. */
  message: string;
  /** The id of the case that it copies or breaks. */
  case: string | null;
}

export function rejection<const Why>(reason: Why, message = '', testCase: string | null = null): Rejection<Why> {
  return { reason, message, case: testCase };
}

/** What `--dry-run --json` prints, and what a search announces. */
export const searchPlanSchema = z.object({
  skill: z.string(),
  /** These three are the most: every round is used, and every comparison runs to its limit. */
  candidates: z.number().int(),
  trials: z.number().int(),
  cost_usd: z.number().nullable(),
  likely_trials: z.number().int(),
  likely_cost_usd: z.number().nullable(),
  basis: z.string(),
  payer: z.string().nullable(),
  /** What would limit the result. */
  notes: z.array(z.string()),
  own_code: dryRunSchema.shape.own_code,
});
export type SearchPlan = z.infer<typeof searchPlanSchema>;

/** Each case's mean score with the current version and with the change. */
export const testedCasesSchema = z.array(
  z.object({ id: z.string(), runs: z.number().int(), before: z.number().nullable(), after: z.number().nullable() }),
);

/** Null if the search did not finish. */
export const searchVerdictSchema = z.enum(['better', 'inconclusive', 'none']).nullable();

export const searchOutcomeSchema = z.object({
  format_version: z.literal(1),
  run_id: z.string(),
  skill: z.string(),
  file: z.string(),
  scripted: z.boolean(),
  /** The change on offer: null unless fresh trials proved it. */
  diff: z.string().nullable(),
  applied: z.boolean(),
  /** The first note says it in words. */
  not_applied_tag: notAppliedSchema.nullable().optional(),
  /** Why the search did not finish. */
  stop: stopSchema.extend({ from_api: z.boolean() }).nullable(),
  /** Finishes the search or, with `--apply`, applies what it found. */
  resume_command: z.string(),
  notes: z.array(z.string()),
  cost_usd: z.number().nullable(),
});
export type SearchOutcome = z.infer<typeof searchOutcomeSchema>;

/** Why a step of a search gave nothing. */
export interface Cause {
  message: string;
  from_api: boolean;
  /** What its trials were refused, which a grant would settle. */
  refused?: Restriction[];
}
