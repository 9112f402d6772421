import * as z from 'zod';
import { rateSchema } from './routing.ts';
import { searchOutcomeSchema, searchPlanSchema, searchSettingsSchema, searchVerdictSchema } from './search.ts';

export const tuneSettingsSchema = searchSettingsSchema.extend({
  maxChars: z.number().int(),
  /** The author's own wordings. With any, no model is asked for more. */
  candidates: z.array(z.string()),
});
export type TuneSettings = z.infer<typeof tuneSettingsSchema>;

/** What `--resume` needs beyond the manifest and the pool. */
export const tuneStateSchema = z.object({
  settings: tuneSettingsSchema,
  /** Covers the description and each probe's split. */
  fingerprint: z.string(),
  proposals: z.array(z.string()),
  offer: z.object({ edits: z.string(), hash: z.string() }).optional(),
});

const countsSchema = z.object({ train: z.number().int(), validation: z.number().int(), held_out: z.number().int() });

export const tunePlanSchema = searchPlanSchema.extend({ probes: countsSchema });
export type TunePlan = z.infer<typeof tunePlanSchema>;

export const attemptSchema = z.object({
  description: z.string(),
  source: z.enum(['current', 'model', 'author']),
  /** How often the choice was right; null if it was not tried. These chose the winner, so they flatter it. */
  train: z.number().nullable(),
  validation: z.number().nullable(),
  rejection: z
    .object({
      reason: z.enum([
        'too-long',
        'unusable',
        'invalid',
        'repeated',
        'takes-sibling',
        'fires-on-negative',
        'breaks-case',
      ]),
      /** The probe that it got wrong. */
      prompt: z.string().nullable(),
      /** What `validate` found. */
      message: z.string().optional(),
    })
    .nullable(),
});
export type TuneAttempt = z.infer<typeof attemptSchema>;
export type TuneRejection = NonNullable<TuneAttempt['rejection']>['reason'];

const changeSchema = z.object({ before: rateSchema, after: rateSchema });

export const tuneResultSchema = z.object({
  /** `inconclusive` did better on some held-out probes and worse on none, but chance could explain it. */
  verdict: searchVerdictSchema,
  /** Why there is no better description. */
  reason: z.enum(['no-training-miss', 'flat', 'no-gain', 'not-confirmed']).nullable(),
  /** The description on offer: null unless the verdict is `better`. */
  description: z.string().nullable(),
  attempts: z.array(attemptSchema),
  /** The chosen attempt on probes that played no part in the search. */
  held_out: z
    .object({
      attempt: z.number().int(),
      recall: changeSchema,
      false_matches: changeSchema,
      /** The change in how often the choice is right, with its 95% interval. */
      delta: z.number(),
      interval: z.tuple([z.number(), z.number()]),
    })
    .nullable(),
});

/** What `tune --json` prints. It also stands in the run's folder as `tune.json`. */
export const tuningSchema = searchOutcomeSchema.extend({ ...tuneResultSchema.shape, probes: countsSchema });
export type Tuning = z.infer<typeof tuningSchema>;
