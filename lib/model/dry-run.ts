import * as z from 'zod';
import { graderInfoSchema } from './case-result.ts';
import { findingSchema } from './finding.ts';
import { HOST_IDS } from './host.ts';
import { projectFileUseSchema } from './options.ts';
import { problemSchema } from './problem.ts';
import { rerunReasonSchema } from './rerun-reason.ts';

export const forecastSchema = z.object({
  /** Those that will run, should every check fail. */
  trials: z.number().int(),
  /** Those that are sure to be reused. */
  reused: z.number().int(),
  /** Those of `trials` that will first be checked for free, and are paid for only if that fails. */
  to_check: z.number().int(),
  /** If the judge's votes agree. */
  judge_calls: z.number().int(),
  /** Should every check fail, and should every one pass. */
  cost_usd: z.number().nullable(),
  least_cost_usd: z.number().nullable(),
  duration_ms: z.number().nullable(),
  /** Why trials that were stored will run again. */
  rerun_reasons: z.array(
    z.object({ reason: z.string(), reason_tag: rerunReasonSchema.optional(), trials: z.number().int() }),
  ),
  /** The cases that are kept from an earlier version of the host. */
  older_cases: z.number().int(),
  /** What `--reuse-across-updates` would save. */
  across_updates: z.object({ trials: z.number().int(), saving_usd: z.number().nullable() }).optional(),
  /** What the cost rests on, in words. */
  basis: z.string(),
});
export type Forecast = z.infer<typeof forecastSchema>;

/** What `evaluate --dry-run --json` prints, and what a run announces before it spends. */
export const dryRunSchema = z.object({
  cases: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      /** Its name in reports, which `--case` accepts. */
      label: z.string().optional(),
      format: z.string(),
      prompt: z.string(),
      graders: z.array(graderInfoSchema),
      /** Over all its arms. */
      trials: z.number().int(),
      target: z.string().nullable(),
      arms: z.array(z.string()),
      model: z.string().nullable(),
      /** Absent where it is left to the host. */
      effort: z.string().optional(),
      judge_model: z.string().nullable(),
      threshold: z.number(),
      /** Why it would not run. */
      skipped: z.string().nullable(),
    }),
  ),
  /** Under `--changed`, the ids of the cases that it leaves out. */
  not_run: z.array(z.string()).optional(),
  /** Only what stops a case from loading. */
  problems: z.array(problemSchema),
  warnings: z.array(problemSchema),
  /** What `validate` finds in the run's scope. An error fails a hard gate. */
  findings: z.array(findingSchema),
  forecast: forecastSchema,
  /** With `--models`: each one's part of the forecast, and the cases that it alone would skip. */
  models: z
    .array(
      z.object({
        name: z.string(),
        host: z.enum(HOST_IDS),
        forecast: forecastSchema,
        skipped: z.array(z.object({ id: z.string(), reason: z.string() })),
      }),
    )
    .optional(),
  /** With `--models`: what grades them all. There are several only where cases name their own. */
  judge: z.object({ host: z.enum(HOST_IDS), models: z.array(z.string()) }).optional(),
  /** Null with one arm. */
  sensitivity: z
    .object({
      /** Found four times in five, where scores are at their noisiest. Null if no difference could be. */
      detectable_delta: z.number().nullable(),
      max_runs: z.number().int().nullable(),
      /** What `--max-runs` may add to the forecast. */
      most_added_trials: z.number().int(),
    })
    .nullable(),
  scripted: z.boolean(),
  project_file: projectFileUseSchema.optional(),
  payer: z.string().nullable(),
  /** Present where the judge runs on another host than the trials. */
  judge_payer: z.string().optional(),
  /** The variables of `--env` and `--plugin-option` whose values are kept out of the store and the reports. */
  secret_variables: z.array(z.string()).optional(),
  /** Files of the skills and agents under test that differ from the last commit. Only a dry run without `--against` looks. */
  uncommitted: z.array(z.string()).optional(),
  /** Code of the target's or the suite's that would run as the user, by folder. */
  own_code: z.array(
    z.object({
      folder: z.string(),
      trusted: z.boolean(),
      commands: z.array(z.string()),
      /** Those of the commands that the user has not yet trusted. */
      untrusted: z.array(z.string()).optional(),
    }),
  ),
});
export type DryRun = z.infer<typeof dryRunSchema>;
