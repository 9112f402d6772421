import * as z from 'zod';
import { searchOutcomeSchema, searchPlanSchema, searchSettingsSchema, testedCasesSchema } from './search.ts';

export const trimSettingsSchema = searchSettingsSchema.extend({
  /** The shorter skill's score less the current one's must be shown to be over this. */
  minDelta: z.number(),
});
export type TrimSettings = z.infer<typeof trimSettingsSchema>;

/** A check, by its case's id and its own name. */
export const checkRefSchema = z.object({ case: z.string(), check: z.string() });
export type CheckRef = z.infer<typeof checkRefSchema>;

/** The model's reply. Here a case goes by its name. */
export const linksReplySchema = z.object({ links: z.array(checkRefSchema.extend({ quote: z.string() })) });
export type LinksReply = z.infer<typeof linksReplySchema>;

export const trimStateSchema = z.object({
  settings: trimSettingsSchema,
  fingerprint: z.string(),
  /** The hash of each of the skill's Markdown files as the search began, by its path from the skill's folder. */
  files: z.record(z.string(), z.string()),
  /** By part, the checks that cover it; and how many of the model's links did not stand. Null until it has been asked. */
  links: z.object({ checks: z.array(z.array(checkRefSchema)), dropped: z.number().int() }).nullable(),
  proposals: z.array(z.array(z.number().int())),
  offer: z.object({ edits: z.array(z.number().int()), hash: z.string() }).optional(),
});
export type TrimState = z.infer<typeof trimStateSchema>;

/** A paragraph, list item, table or code block. */
export const partSchema = z.object({
  text: z.string(),
  /** From the skill's folder. */
  file: z.string(),
  line: z.number().int(),
  /** `text` is this slice of the file's text, in UTF-16 code units. */
  start: z.number().int(),
  end: z.number().int(),
  /** An estimate. */
  tokens: z.number().int(),
});
export type Part = z.infer<typeof partSchema>;

const armSchema = z.object({ passed: z.number().int(), trials: z.number().int() });

export const partResultSchema = partSchema.extend({
  status: z.enum(['needed', 'redundant', 'harmful', 'untested', 'undecided']),
  /** Why an `untested` part was not tried, or could not be judged. */
  reason: z.enum(['no-check', 'not-read', 'checks-fail', 'hard-check', 'inline-shell', 'invalid']).nullable(),
  /** The names of the cases that cover it. */
  cases: z.array(z.string()),
  checks: z.array(checkRefSchema),
  /** The check that shows it to be `needed` or `harmful`. */
  evidence: checkRefSchema.extend({ with: armSchema, without: armSchema }).nullable(),
  /** Whether the diff on offer takes it out. */
  removed: z.boolean(),
});
export type PartResult = z.infer<typeof partResultSchema>;

/** The shorter skill beside the current one, in trials that played no part in choosing it. */
export const trimProofSchema = z.object({
  cases: testedCasesSchema,
  /** The cases that are worse, or still seem so. */
  worse: z.array(z.string()),
  /** The largest loss of mean score that is still possible, at 95% confidence. Below 0 a gain is certain. */
  largest_loss: z.number(),
});
export type TrimProof = z.infer<typeof trimProofSchema>;

/** The estimated tokens of the skill's Markdown, less its frontmatter. */
const tokensSchema = z.number().int();

export const trimPlanSchema = searchPlanSchema.extend({
  cases: z.number().int(),
  parts: z.array(partSchema),
  size: z.object({ before: tokensSchema }),
});
export type TrimPlan = z.infer<typeof trimPlanSchema>;

/** What `trim --json` prints. It also stands in the run's folder as `trim.json`. */
export const trimmingSchema = searchOutcomeSchema.extend({
  /** Null if the search did not finish. */
  verdict: z.enum(['shorter', 'none']).nullable(),
  /** Why the verdict is `none`. */
  reason: z.enum(['nothing-to-remove', 'worse', 'loss-possible']).nullable(),
  parts: z.array(partResultSchema),
  /** Without and with the diff on offer. */
  size: z.object({ before: tokensSchema, after: tokensSchema }),
  proof: trimProofSchema.nullable(),
  min_delta: z.number(),
  /** The models that the cases ran on. Nothing is shown for any other. */
  models: z.array(z.string()),
  /** By id, what the reports call each case. */
  names: z.record(z.string(), z.string()),
  /** The text of each file as the search found it, by its path from the skill's folder. */
  files: z.record(z.string(), z.string()),
});
export type Trimming = z.infer<typeof trimmingSchema>;
