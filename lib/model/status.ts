import * as z from 'zod';
import { intervalSchema } from './case-result.ts';
import { comparisonVerdictSchema } from './comparison.ts';
import { problemSchema } from './problem.ts';

export const statusRowSchema = z.object({
  name: z.string(),
  kind: z.enum(['skill', 'agent', 'plugin']),
  /** Its plugin. */
  target: z.string(),
  /** From the folder in which the command ran. */
  path: z.string(),
  /** `current` only where every case has a result whose trials `evaluate` would reuse, and grade as it did. */
  state: z.enum(['current', 'stale', 'never-run', 'untested']),
  /** Why it is stale. */
  reason: z.string().nullable(),
  /** It is stale only in that nothing short of a run can show that it stands. */
  unverified: z.boolean(),
  /** Its cases, probes included; those of them that have a result; and those that passed. */
  cases: z.number().int(),
  measured: z.number().int(),
  passed: z.number().int(),
  /** The mean of each case's last result. Probes count only where it has nothing else. */
  score: z.number().nullable(),
  /** Over the arm without it, with its 95% interval. Null unless that arm ran and the skill loaded. */
  gain: z.number().nullable(),
  gain_interval: intervalSchema.nullable(),
  gain_verdict: comparisonVerdictSchema.nullable(),
  /** Some cases of the score had no such arm, and are not in the gain. */
  gain_partial: z.boolean(),
  model: z.string().nullable(),
  /** The newest run that any of its results is from. */
  run_id: z.string().nullable(),
  /** Estimates. The description is what the model is told in every conversation, and so is 0 for a hidden skill. */
  description_tokens: z.number().int(),
  body_tokens: z.number().int(),
  /** With `--usage`, how often a skill loaded in the user's own conversations. */
  uses: z.number().int().optional(),
});
export type StatusRow = z.infer<typeof statusRowSchema>;

const usageSchema = z.object({
  /** How many were read, of every folder, and when the first began. */
  conversations: z.number().int(),
  since: z.string().nullable(),
  /** Files that are damaged or cannot be read, and so are not counted. */
  unreadable: z.array(z.string()),
  /** The conversations in which the user stopped a turn that had loaded the skill, the latest first. */
  interrupted: z.array(
    z.object({ skill: z.string(), target: z.string(), conversation: z.string(), at: z.string(), command: z.string() }),
  ),
});
export type Usage = z.infer<typeof usageSchema>;

export const statusSchema = z.object({
  format_version: z.literal(1),
  skills: z.array(statusRowSchema),
  /** For each plugin that has them, the cases that name no skill or agent. */
  plugins: z.array(statusRowSchema),
  /** The listing of all these skills with the host's own, in characters. Null for a host whose listing is not predicted. */
  listing: z
    .object({ model: z.string(), characters: z.number(), budget: z.number(), names_only: z.array(z.string()) })
    .nullable(),
  /** What stopped a case from loading. */
  problems: z.array(problemSchema),
  usage: usageSchema.optional(),
  next: z.object({ text: z.string(), command: z.string().nullable() }),
});
export type Status = z.infer<typeof statusSchema>;
