import * as z from 'zod';

/** What trials did with the files beside their skills' SKILL.md. Paths are from the target's root. */
export const fileUseSchema = z.object({
  /** Files that a call read or named. */
  read: z.array(z.string()),
  /** The other files of the skills that loaded. */
  unread: z.array(z.string()),
  /** False where a shell, a search or a hook could have read a file with no trace in the transcript. */
  certain: z.boolean(),
});
export type FileUse = z.infer<typeof fileUseSchema>;

const assertionSchema = z.object({ case: z.string(), grader: z.string(), text: z.string() });

export const suiteQualitySchema = z.object({
  /** How many assertions were graded, over all cases. */
  assertions: z.number().int(),
  /** Those that passed in every trial, with the target and without it. */
  pass_without: z.array(assertionSchema),
  /** Those that failed in every trial of every arm. */
  never_pass: z.array(assertionSchema),
  /** Files of the skills that loaded, which no trial read. */
  unread_files: z.array(z.object({ target: z.string(), path: z.string(), certain: z.boolean() })),
});
export type SuiteQuality = z.infer<typeof suiteQualitySchema>;
