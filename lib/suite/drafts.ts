import * as z from 'zod';
import { checked, parseJson } from '../system/documents.ts';
import { readText } from '../system/text.ts';

const words = z.string().trim().min(1);
const name = z
  .string()
  .max(48)
  .regex(
    /^(?=.*[a-z]{2})[a-z0-9]+(-[a-z0-9]+)*$/,
    'expected lower-case words joined by hyphens that say what the case is about, such as doubled-rows',
  );

const caseSchema = z.strictObject({
  name,
  /** The skill must stay out of a `control`. */
  kind: z.enum(['direct', 'symptom', 'control']).default('direct'),
  prompt: words,
  expect: z.array(words).min(1),
  /** The file to grade, in place of the reply. */
  file: words.optional(),
  /** Tools that the task needs beyond reading. */
  tools: z.array(words).default([]),
});
export type DraftCase = z.infer<typeof caseSchema>;

const probeSchema = z.strictObject({
  id: name,
  prompt: words,
  should_trigger: z.boolean(),
  split: z.enum(['train', 'validation', 'held-out']),
  tags: z.array(words).default([]),
  language: words.optional(),
  twin: name.optional(),
  rationale: words,
});
export type DraftProbe = z.infer<typeof probeSchema>;

const areDistinct = (names: string[]): boolean => new Set(names).size === names.length;

const draftsSchema = z
  .strictObject({
    cases: z
      .array(caseSchema)
      .refine((all) => areDistinct(all.map((each) => each.name)), 'expected each name once')
      .default([]),
    probes: z
      .array(probeSchema)
      .refine((all) => areDistinct(all.map(({ id }) => id)), 'expected each id once')
      .refine(
        (all) => all.every(({ twin }) => !twin || all.some(({ id }) => id === twin)),
        'expected each twin to be the id of a probe',
      )
      .default([]),
  })
  .refine(({ cases, probes }) => cases.length + probes.length > 0, 'expected at least one case or probe');
export type Drafts = z.infer<typeof draftsSchema>;

const KEYS = [draftsSchema, caseSchema, probeSchema].flatMap(({ shape }) => Object.keys(shape));

/** What a model proposes to test. It is no suite: `init` turns it into one. */
export function readDrafts(file: string): Drafts {
  return checked(draftsSchema, parseJson(readText(file), file), [], KEYS);
}
