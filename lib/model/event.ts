import * as z from 'zod';
import { dryRunSchema } from './dry-run.ts';

const progress = { done: z.number().int(), total: z.number().int(), known_cost_usd: z.number() };
const trial = { label: z.string(), ...progress };

/** What the library's `onEvent` is given. */
export const eventSchema = z.discriminatedUnion('type', [
  /** Once, before anything is paid for. */
  z.object({ type: z.literal('plan'), plan: dryRunSchema }),
  z.object({ type: z.literal('started'), ...trial }),
  z.object({ type: z.literal('retrying'), ...trial, message: z.string() }),
  z.object({
    type: z.literal('finished'),
    ...trial,
    case_id: z.string(),
    arm: z.string(),
    /** Null if it was not measured. */
    score: z.number().nullable(),
    reused: z.boolean(),
  }),
]);
export type LabEvent = z.infer<typeof eventSchema>;
