// What a trial was seen to meet, beyond its key. It is reused for as long as all of that is the same.
import * as z from 'zod';

export const RECORDERS = ['inotify', 'access-times'] as const;
export type Recorder = (typeof RECORDERS)[number];

/** What a free preflight shows of a host's start with a target. Paths are from the target's root. */
export const startUpSchema = z.object({
  /** Of all that the model was sent, with a marker in place of each skill's and agent's body. */
  hash: z.string(),
  /** The skills and agents whose marker was sent, such as a default agent. */
  presented: z.array(z.string()),
  /** How often the host opened each file; null where that could not be recorded. */
  opens: z.record(z.string(), z.number()).nullable(),
});
export type StartUp = z.infer<typeof startUpSchema>;

/** What a set-up script left, by the first part of each path. */
export const stagedWorkspaceSchema = z.array(z.object({ path: z.string(), hash: z.string() }));
export type StagedWorkspace = z.infer<typeof stagedWorkspaceSchema>;

export const dependenciesSchema = z.object({
  /** The files that anything opened, apart from the host as it started. */
  reads: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('recorded'), by: z.enum(RECORDERS), files: z.array(z.string()) }),
    z.object({ kind: z.literal('unknown') }),
  ]),
  /** Code can also learn which files there are, and that is not recorded. */
  ran_code: z.boolean(),
  /** The skills and agents whose bodies may have reached a model. */
  bodies: z.array(z.string()),
  /** The preflight's hash, and the other files that the host opened in it: null where those are not known. */
  start_up: z.object({ hash: z.string(), files: z.array(z.string()).nullable() }),
  /** Of the target's installed packages, where the trial could have read them. */
  packages: z.object({ hash: z.string() }).optional(),
});
export type Dependencies = z.infer<typeof dependenciesSchema>;
