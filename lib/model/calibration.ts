import * as z from 'zod';
import { intervalSchema } from './case-result.ts';
import { comparisonVerdictSchema } from './comparison.ts';

const rateSchema = z.object({
  hits: z.number().int(),
  of: z.number().int(),
  rate: z.number().nullable(),
  interval: intervalSchema.nullable(),
});
export type Proportion = z.infer<typeof rateSchema>;

const deltaSchema = z.object({
  delta: z.number().nullable(),
  interval: intervalSchema.nullable(),
  verdict: comparisonVerdictSchema.nullable(),
});

export const DECOY_NAMES = ['empty', 'off-topic', 'placeholders'] as const;
export type DecoyName = (typeof DECOY_NAMES)[number];

/** What `calibrate` found out about the judge of one run. */
export const calibrationSchema = z.object({
  format_version: z.literal(1),
  run_id: z.string(),
  scripted: z.boolean(),
  /** Every verdict that was asked for was given. */
  complete: z.boolean(),
  judges: z.object({ first: z.array(z.string()), second: z.array(z.string()) }),
  agreement: z.array(
    z.object({
      arm: z.string(),
      verdicts: z.number().int(),
      agreed: z.number().int(),
      /** Disagreements, by which judge gave more credit. */
      first_kinder: z.number().int(),
      second_kinder: z.number().int(),
    }),
  ),
  /** Over the trials that both judges graded; null where the run has one arm. */
  delta: z.object({ first: deltaSchema, second: deltaSchema }).nullable(),
  /** The first judge with one criterion a call, against `compared_with` a call; null where no call could hold two. */
  asked_alone: z
    .object({
      compared_with: z.number().int(),
      verdicts: z.number().int(),
      changed: z.number().int(),
      /** The changes that the user's labels decided. The second judge decided the others. */
      labelled: z.number().int(),
      alone_right: z.number().int(),
      together_right: z.number().int(),
      advised_criteria_per_call: z.number().int(),
    })
    .nullable()
    .optional(),
  /** Criteria that the first judge passed on a worthless reply. */
  decoys: z.array(
    z.object({
      case: z.string(),
      grader: z.string(),
      text: z.string(),
      passed: z.array(z.enum(DECOY_NAMES)),
      cannot_fail: z.boolean(),
    }),
  ),
  /** How many criteria were tried on the worthless replies. */
  decoyed: z.number().int(),
  /** Against the user's labels: sensitivity is the share of their passes that the judge passed; specificity, of their failures that it failed. */
  accuracy: z
    .array(
      z.object({
        arm: z.string(),
        judge: z.enum(['first', 'second']),
        sensitivity: rateSchema,
        specificity: rateSchema,
      }),
    )
    .nullable(),
  /** Where the disagreements were written, to be labelled. */
  labels_file: z.string().nullable(),
  /** What was left out, and why. */
  notes: z.array(z.string()),
  cost_usd: z.number().nullable(),
});
export type Calibration = z.infer<typeof calibrationSchema>;
