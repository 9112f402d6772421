import * as z from 'zod';

/**
 * What one arm of a case was like when it last ran. It explains why trials run again and forecasts their cost, and
 * never decides what is reused.
 */
export const lastSeenSchema = z.object({
  /** Its trials' key. */
  slot: z.string(),
  /** The parts of that key, by name. */
  traits: z.record(z.string(), z.string()),
  model: z.string().nullable(),
  judge_model: z.string().nullable(),
  /** Means, for one trial and for one call of the judge. */
  trial_usd: z.number().nullable(),
  trial_ms: z.number().nullable(),
  call_usd: z.number().nullable(),
});
export type LastSeen = z.infer<typeof lastSeenSchema>;
