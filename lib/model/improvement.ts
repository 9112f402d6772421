import * as z from 'zod';
import { intervalSchema } from './case-result.ts';
import {
  searchOutcomeSchema,
  searchPlanSchema,
  searchSettingsSchema,
  searchVerdictSchema,
  testedCasesSchema,
} from './search.ts';

export const improveSettingsSchema = searchSettingsSchema.extend({
  /** The file that holds the author's notes. */
  labels: z.string().optional(),
});
export type ImproveSettings = z.infer<typeof improveSettingsSchema>;

/** `file` is a path from the skill's folder. `old` stands in it once, or is empty to add `new` at the end. */
export const editSchema = z.object({ file: z.string(), old: z.string(), new: z.string() });
export type Edit = z.infer<typeof editSchema>;

export const proposalSchema = z.object({ edits: z.array(editSchema), explanation: z.string() });
export type Proposal = z.infer<typeof proposalSchema>;

/** What the author wrote about a case, or about one of its trials. */
export const noteSchema = z.object({ case: z.string(), trial: z.string().nullable(), text: z.string() });
export type Note = z.infer<typeof noteSchema>;

const ids = z.array(z.string());

/** The part that each case plays, by id. */
export const splitSchema = z.object({
  train: ids,
  held_out: ids,
  /** They passed, and must still. */
  guards: ids,
  /** They fail because the skill loads where it should not, or does not where it should. */
  not_loaded: ids,
  left_out: z.array(z.object({ id: z.string(), reason: z.string() })),
});
export type Split = z.infer<typeof splitSchema>;

export const improveStateSchema = z.object({
  settings: improveSettingsSchema,
  fingerprint: z.string(),
  /** The hash of each of the skill's Markdown files as the search began, by its path from the skill's folder. */
  files: z.record(z.string(), z.string()),
  notes: z.array(noteSchema),
  /** Dealt once, so that a case which a proposal was made from is never held out later. */
  split: splitSchema.nullable(),
  /** By round. A string says how the reply was malformed. */
  proposals: z.array(z.union([proposalSchema, z.string()])),
  offer: z.object({ edits: z.array(editSchema), hash: z.string() }).optional(),
});
export type ImproveState = z.infer<typeof improveStateSchema>;

export const improvePlanSchema = searchPlanSchema.extend({ cases: z.number().int() });
export type ImprovePlan = z.infer<typeof improvePlanSchema>;

export const rejectionSchema = z.object({
  reason: z.enum([
    'malformed',
    'no-change',
    'too-large',
    'forbidden',
    'copies-case',
    'invalid',
    'repeated',
    'no-gain',
    'breaks-case',
    'unmeasured',
  ]),
  /** The proposer reads it too, so it says nothing of any case. */
  message: z.string(),
  /** The case that it copies or breaks. */
  case: z.string().nullable(),
});
export type ImproveRejection = z.infer<typeof rejectionSchema>;

export const improveAttemptSchema = proposalSchema.extend({
  /** Its mean score on the training cases; null if it was not tried. This chose the winner, so it flatters it. */
  train: z.number().nullable(),
  rejection: rejectionSchema.nullable(),
  /** The cases that scored lower with it in fresh trials, by no more than chance explains. */
  cleared: ids,
});

/** The winner beside the current version, in trials that played no part in choosing it. */
export const confirmationSchema = z.object({
  attempt: z.number().int(),
  /** False where no case could be held out, and these are the cases that it was made for. */
  held_out: z.boolean(),
  cases: testedCasesSchema,
  delta: z.number().nullable(),
  interval: intervalSchema.nullable(),
  p_value: z.number().nullable(),
  /** Null, since staging follows a lean by itself. A stored result may have a number. */
  runs_needed: z.number().int().nullable(),
});

export const improveResultSchema = z.object({
  verdict: searchVerdictSchema,
  /** Why the verdict is `none`. */
  reason: z.enum(['no-failing-case', 'not-loaded', 'all-rejected', 'not-confirmed']).nullable(),
  /** The edits on offer: null unless the verdict is `better`, or fresh trials proved the fix of an only case. */
  edits: z.array(editSchema).nullable(),
  explanation: z.string().nullable(),
  /** The current version's mean score on the training cases. */
  train: z.number().nullable(),
  attempts: z.array(improveAttemptSchema),
  confirmation: confirmationSchema.nullable(),
});
export type ImproveResult = z.infer<typeof improveResultSchema>;

/** What `improve --json` prints. It also stands in the run's folder as `improve.json`. */
export const improvementSchema = searchOutcomeSchema.extend({
  ...improveResultSchema.shape,
  /** Null if the search stopped before the current version was measured. */
  cases: splitSchema.nullable(),
  /** By id, what the reports call each case. */
  names: z.record(z.string(), z.string()),
  /** The characters in the skill's Markdown, without and with the edits on offer. */
  size: z.object({ before: z.number().int(), after: z.number().int() }).nullable(),
});
export type Improvement = z.infer<typeof improvementSchema>;
