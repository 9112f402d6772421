import * as z from 'zod';
import type { SelectionRule } from './case.ts';
import { type CaseResult, caseResultSchema, intervalSchema } from './case-result.ts';
import { type Problem, problemSchema } from './problem.ts';

/** What it takes to tell how the cases of a run against an old version were staged. */
export const stagingSchema = z.object({
  /** The skills and agents whose own files differ. `has_case` is over all shards, and leaves probes out. */
  edited: z.array(z.object({ target: z.string(), name: z.string(), has_case: z.boolean() })),
  /** Each shard stages its own skills, with its part of the error rate. */
  shards: z.number().int(),
});
export type Staging = z.infer<typeof stagingSchema>;

/** Whether a case is about something that was edited. */
export function isEdited(
  { target, subject, selection }: Pick<CaseResult, 'target' | 'subject'> & { selection: SelectionRule[] },
  { edited }: Pick<Staging, 'edited'>,
): boolean {
  const names = subject.kind === 'plugin' ? selection.flatMap(({ skills }) => skills) : [subject.name];
  return edited.some((each) => each.target === target && names.includes(each.name));
}

/** In a staged run, a skill's cases and probes fall to one shard, which can then stage them. */
export function shardKey({ target, subject }: Pick<CaseResult, 'target' | 'subject'>): string {
  return JSON.stringify([target, subject.name]);
}

/** What the flags ask of a run's verdict. It is kept with the run, so that merged shards are decided alike. */
export const decisionSchema = z.object({
  min_delta: z.number().nullable(),
  max_runs: z.number().int().nullable(),
  /** How often the comparison may be tested as trials are added. The error rate is divided among the looks. */
  looks: z.number().int(),
  /** How many models ran side by side, where there were several. The error rate is divided among them too. */
  models: z.number().int().optional(),
  /** Whether a case that has an `old` arm must reach its threshold too. */
  thresholds: z.boolean(),
  /** Present against an old version. */
  staging: stagingSchema.optional(),
});
export type Decision = z.infer<typeof decisionSchema>;

export const DEFAULT_DECISION: Decision = { min_delta: null, max_runs: null, looks: 1, thresholds: true };

/** Into how many equal parts the error rate is divided, before it is divided among the skills. */
export function errorShares({ looks, models = 1 }: Decision): number {
  return looks * models;
}

export const comparisonVerdictSchema = z.enum(['better', 'worse', 'inconclusive', 'unchanged']);
export type ComparisonVerdict = z.infer<typeof comparisonVerdictSchema>;

const bothArmsSchema = z.object({ with: z.number().nullable(), baseline: z.number().nullable() });
export type BothArms = z.infer<typeof bothArmsSchema>;

/** On tasks like these: the case is the unit, and a group of translations or paraphrases counts once. */
export const tasksSchema = z.object({
  n: z.number().int(),
  delta: z.number(),
  interval: intervalSchema,
  p_value: z.number(),
  verdict: comparisonVerdictSchema,
  /** About how many tasks would settle it, if they went as these did. */
  cases_needed: z.number().int().nullable(),
});
export type Tasks = z.infer<typeof tasksSchema>;

/** On these cases: they are fixed, and their trials vary. */
export const estimateSchema = z.object({
  /** Null, with the verdict, where no case was measured in both arms, or where the unknown trials could change it. */
  delta: z.number().nullable(),
  /** The least and the most that Δ can be. Absent where no trial is unknown. */
  range: intervalSchema.optional(),
  /** Null too where the verdict is `unchanged`, which leaves nothing uncertain. */
  interval: intervalSchema.nullable(),
  verdict: comparisonVerdictSchema.nullable(),
  p_value: z.number().nullable(),
  /** Of the test and the interval: 0.95, or more after correcting for several skills or looks. */
  confidence: z.number(),
  /** Cases measured in both arms. */
  paired: z.number().int(),
  /** Those of them whose arms have the very same trials. */
  shared: z.number().int(),
  /** Every trial of every case was measured. */
  complete: z.boolean(),
  /** With so few trials, no outcome could have been told from chance. */
  too_few_trials: z.boolean(),
  /** About how many trials per case and arm would settle what is open, if the difference is as it seems. */
  runs_needed: z.number().int().nullable(),
  /** Where the interval lies against `--min-delta`. */
  min_delta: z.enum(['met', 'straddled', 'below']).nullable(),
  tasks: tasksSchema.nullable(),
  score: bothArmsSchema,
  /** Means per trial, without the judge. */
  cost_usd: bothArmsSchema,
  /** As if each trial had found the prompt cache empty. Unlike `cost_usd`, it does not depend on their order. */
  cold_cost_usd: bothArmsSchema.optional(),
  tokens: bothArmsSchema,
  duration_ms: bothArmsSchema,
});
export type Estimate = z.infer<typeof estimateSchema>;

/** One check, over the cases that have it. */
export const graderDeltaSchema = z.object({
  name: z.string(),
  type: z.string(),
  text: z.string(),
  cases: z.array(z.string()),
  /** The share of its weight that it earned in each arm. */
  with: z.number().nullable(),
  baseline: z.number().nullable(),
  /** Its part of the skill's Δ. The parts add up to it. */
  contribution: z.number(),
});
export type GraderDelta = z.infer<typeof graderDeltaSchema>;

const trialShareSchema = z.object({ trials: z.number().int(), score: z.number().nullable() });

/** The `with` trials of the cases that want the skill, by whether it fired. */
export const firingSchema = z.object({ fired: trialShareSchema, not_fired: trialShareSchema });
export type Firing = z.infer<typeof firingSchema>;

export const skillComparisonSchema = estimateSchema.extend({
  target: z.string().nullable(),
  subject: caseResultSchema.shape.subject,
  /** A skill's selection probes have a line of their own. */
  probes: z.boolean(),
  cases: z.array(z.string()),
  /** The largest contribution first. */
  graders: z.array(graderDeltaSchema),
  firing: firingSchema.nullable(),
  findings: z.array(z.enum(['never-fired', 'mend-description', 'format-only'])),
});
export type SkillComparison = z.infer<typeof skillComparisonSchema>;

/** One case that scores lower than its old version, or several together. */
export const lossSchema = z.object({
  /** `suspected` where no more trials could be had, and `unknown` where unknown trials may hide one. */
  state: z.enum(['proven', 'suspected', 'unknown']),
  cases: z.array(z.string()),
  /** Of each case, in the arm that has fewer. */
  trials: z.number().int(),
  ...bothArmsSchema.shape,
});
export type Loss = z.infer<typeof lossSchema>;

/** Its own figures are over the workflow cases, or over the probes where the arms differ in nothing else. */
export const comparisonSchema = z.object({
  baseline: z.enum(['without', 'old']),
  /** The `without` arm is the same plugin, less each case's own skill. */
  keeps_plugin: z.literal(true).optional(),
  ...estimateSchema.shape,
  /** What a build should do, going by the whole, each skill and each loss. Null where nothing was compared. */
  gate: z.enum(['passed', 'undecided', 'failed']).nullable(),
  skills: z.array(skillComparisonSchema),
  /** The trials in which our permissions or the sandbox refused something. */
  refused: z.object({ with: z.number().int(), baseline: z.number().int() }).optional(),
  /** Against an old version: the ids of the cases that are proven worse by themselves. */
  worse: z.array(z.string()).optional(),
  losses: z.array(lossSchema).optional(),
  /** The skills and agents that were edited, and that no case tests. */
  untested_edits: z.array(z.object({ target: z.string(), name: z.string() })).optional(),
  /** Against an old version: the cases that crossed the line of PASS, whatever their unknown trials would have scored. */
  fixed: z.array(z.string()).optional(),
  broke: z.array(z.string()).optional(),
  crossings: z
    .object({
      /** The cases that stayed on their side of the line, and those whose unknown trials leave that open. */
      unchanged: z.number().int(),
      unknown: z.number().int(),
      /** The chance that an edit which did nothing would move as many cases in one direction. */
      p_value: z.number(),
      beyond_chance: z.boolean(),
    })
    .optional(),
  /** Every case that scored lower than its baseline, the largest drop first. */
  worse_cases: z.array(
    z.object({
      id: z.string(),
      with: z.number(),
      baseline: z.number(),
      delta: z.number(),
      interval: intervalSchema,
      /** Of the case taken alone, with no correction for their number. */
      verdict: comparisonVerdictSchema,
    }),
  ),
  /** Cases that are in no figure here. */
  unpaired: z.array(z.object({ id: z.string(), reason: z.string() })),
});
export type Comparison = z.infer<typeof comparisonSchema>;

/** The edits that no case tests. A run may have those and no comparison, as when `--changed` found nothing to run. */
export function untestedIn({
  comparison,
  decision,
}: {
  comparison: Comparison | null;
  decision: Decision;
}): NonNullable<Comparison['untested_edits']> {
  return comparison?.untested_edits ?? decision.staging?.edited.filter(({ has_case }) => !has_case) ?? [];
}

/** `--min-delta` demands evidence, and there is none of such an edit, or from a case that used today's build in both arms. */
export function lacksEvidence(run: Parameters<typeof untestedIn>[0] & { warnings: Problem[] }): boolean {
  return run.decision.min_delta !== null && untestedIn(run).length + uncomparedIn(run).length > 0;
}

export function uncomparedIn({ warnings }: { warnings: Problem[] }): Problem[] {
  return warnings.filter(({ code }) => code === 'AGAINST_BUILD');
}

export function failsGate({ verdict, min_delta }: Estimate): boolean {
  return verdict === 'worse' || min_delta === 'below';
}

export function lossesIn({ losses = [] }: Pick<Comparison, 'losses'>, state: Loss['state']): Loss[] {
  return losses.filter((loss) => loss.state === state);
}

/** Whether any of a comparison's answers is left open by unknown trials. */
export function isLeftUnknown(comparison: Comparison): boolean {
  return [comparison, ...comparison.skills].some(hangsOnUnknown) || lossesIn(comparison, 'unknown').length > 0;
}

/** Whether there is no verdict because the unknown trials could change it. */
export function hangsOnUnknown({ verdict, range }: Estimate): boolean {
  return verdict === null && range !== undefined;
}

/** The cases whose own verdict counts. Against an old version, those that have none to be compared with still do. */
export function decidingCases(cases: CaseResult[], decision: Decision): CaseResult[] {
  return cases.filter(({ arms }) => decision.thresholds || !arms.old);
}

/** What `compare <run> <run> --json` prints. */
export const runComparisonSchema = z.object({
  format_version: z.literal(1),
  old_run: z.string(),
  new_run: z.string(),
  scripted: z.boolean(),
  decision: decisionSchema,
  /** The old run stands as the `old` arm. */
  comparison: comparisonSchema,
  only_in_old: z.array(z.string()),
  only_in_new: z.array(z.string()),
  /** In both runs, but with another task or other graders. */
  changed: z.array(z.string()),
  /** Direct calls of a hook that passed and now fail. They involve no chance, so each fails the comparison. */
  broken_hooks: z.array(z.string()),
  warnings: z.array(problemSchema),
});
export type RunComparison = z.infer<typeof runComparisonSchema>;
