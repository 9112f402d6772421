import * as z from 'zod';

/** A share of probes. Each probe weighs the same, however many trials it had. */
export const rateSchema = z.object({
  rate: z.number().nullable(),
  /** 95%, for requests like these. The repeats of a probe and its twins count once. */
  interval: z.tuple([z.number(), z.number()]).nullable(),
  /** The measured probes that it rests on. */
  probes: z.number().int(),
});
export type Rate = z.infer<typeof rateSchema>;

/** What the model was told of a skill. */
export const listingSchema = z.object({
  /** `dropped` is the name alone; `absent` and `hidden` are not even that, by a fault or by choice. */
  state: z.enum(['whole', 'cut', 'dropped', 'absent', 'hidden']),
  /** The description as it was sent. */
  text: z.string().nullable(),
});
export type Listing = z.infer<typeof listingSchema>;

export const causeSchema = z.enum([
  'not-listed',
  'hidden',
  'description-dropped',
  'description-cut',
  'sibling-won',
  'bundled-won',
  'other-plugin-won',
  'asked-first',
  'answered-alone',
  'turn-cap',
  'false-match',
]);
export type Cause = z.infer<typeof causeSchema>;

const expectation = {
  target: z.string().nullable(),
  expect: z.enum(['fire', 'quiet']),
  /** Null means any skill of the target, so `quiet` with null expects none. */
  skill: z.string().nullable(),
};
const probe = { ...expectation, id: z.string(), prompt: z.string(), language: z.string().nullable() };

export const missSchema = z.object({
  ...probe,
  /** It may pass and still have missed in some trials. */
  passed: z.boolean(),
  measured: z.number().int(),
  /** Most frequent first. `chosen` is the skill that the model called, if any. */
  causes: z.array(z.object({ cause: causeSchema, chosen: z.string().nullable(), trials: z.number().int() })),
});
export type Miss = z.infer<typeof missSchema>;

const accuracy = { recall: rateSchema, precision: rateSchema };
const sliceSchema = rateSchema.extend({ name: z.string() });

/** Which skill the model chose. It says nothing of how well a skill then works. */
export const routingSchema = z.object({
  probes: z.number().int(),
  passed: z.number().int(),
  failed: z.number().int(),
  /** Probes with no verdict, since too many of their trials were lost. */
  unmeasured: z.number().int(),
  /** The host showed the model no description, so only the skills' names were tested. */
  names_only: z.literal(true).optional(),
  /** How often the choice was right. Under `--alongside`, every rate but `alone` is that of the crowded install. */
  overall: rateSchema,
  /** The probes that were measured both ways under `--alongside`; otherwise null. */
  crowding: z.object({ alone: rateSchema, crowded: rateSchema }).nullable(),
  skills: z.array(
    z.object({ target: z.string().nullable(), skill: z.string(), ...accuracy, alone: z.object(accuracy).nullable() }),
  ),
  /** The cells that are not empty. A null `chosen` is "none"; `own` is false for a bundled or another plugin's skill. */
  confusion: z.array(
    z.object({ ...expectation, chosen: z.string().nullable(), own: z.boolean(), trials: z.number().int() }),
  ),
  by_language: z.array(sliceSchema),
  by_tag: z.array(sliceSchema),
  by_split: z.array(sliceSchema),
  /** Translations of one request, of which some pass and some fail. */
  twins: z.array(z.object({ group: z.string(), passed: z.array(z.object(probe)), failed: z.array(z.object(probe)) })),
  misses: z.array(missSchema),
  /** Probes whose skill fired after other calls: the most calls that came first, and the skills among them. */
  late: z.array(z.object({ ...probe, position: z.number().int(), after: z.array(z.string()) })),
});
export type Routing = z.infer<typeof routingSchema>;
