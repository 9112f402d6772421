import * as z from 'zod';
import { verdictSchema } from './grader.ts';
import { reasonSchema, restrictionSchema, setbackSchema } from './reason.ts';
import { rerunReasonSchema } from './rerun-reason.ts';
import { listingSchema } from './routing.ts';
import { fileUseSchema } from './suite-quality.ts';
import { agentUseSchema, answerSchema, denialSchema, failureSchema, skillUseSchema, trialSchema } from './trial.ts';

export const intervalSchema = z.tuple([z.number(), z.number()]);
export type Interval = z.infer<typeof intervalSchema>;

export const graderResultSchema = verdictSchema.extend({
  grader: z.string(),
  /** Its share of the grader's weight; null where it does not count towards the score. */
  credit: z.number().nullable(),
});
export type GraderResult = z.infer<typeof graderResultSchema>;

export const trialResultSchema = z.object({
  /** Its place in the pool; null if it never started. */
  id: z.string().nullable(),
  repeat: z.number().int(),
  score: z.number().nullable(),
  /** The score with unverified passes counted as failures. */
  verified_score: z.number().nullable(),
  /** Why it is not measured. */
  failure: failureSchema.nullable(),
  /** It fell short after a fault of ours, so it could have scored more: the cause, and what settles it. */
  hampered: z.string().optional(),
  /** Absent where the cause is `restrictions`. */
  hampered_tag: setbackSchema.optional(),
  /** What we refused it, beyond what its task calls for. */
  restrictions: z.array(restrictionSchema).optional(),
  /** How each earlier attempt at this trial failed. */
  earlier_attempts: z.array(failureSchema).optional(),
  /** Hooks that could not run, failed, or would not let the model stop. */
  hook_faults: z.array(z.string()).optional(),
  reused: z.boolean(),
  /** Whether the case's skill or agent was used; null where the case has none. */
  fired: z.boolean().nullable(),
  ending: trialSchema.shape.ending.nullable(),
  question: z.string().nullable(),
  answers: z.array(answerSchema),
  /** It produced neither a reply nor a file, and so scores 0. */
  empty: z.boolean(),
  skills: z.array(skillUseSchema),
  names_only: trialSchema.shape.names_only,
  agents: z.array(agentUseSchema),
  denials: z.array(denialSchema),
  escapes: z.array(z.string()),
  verdicts: z.array(graderResultSchema),
  started_at: z.string().nullable(),
  duration_ms: z.number().nullable(),
  turns: z.number().nullable(),
  tokens: z.number().nullable(),
  cost_usd: z.number().nullable(),
  cold_cost_usd: trialSchema.shape.cold_cost_usd,
  judge_cost_usd: z.number().nullable(),
});
export type TrialResult = z.infer<typeof trialResultSchema>;

export const armResultSchema = z.object({
  score: z.number().nullable(),
  interval: intervalSchema.nullable(),
  /** The least and the most that its score can be. Absent where no trial is unknown. */
  range: intervalSchema.optional(),
  /** The chance that `k` trials all reach the threshold. `k` is 3, or the number measured if that is less. */
  pass_k: z.object({ k: z.number().int(), chance: z.number() }).nullable().default(null),
  measured: z.number().int(),
  errors: z.number().int(),
  /** Attempts that ran out of time, and attempts that failed and were made again. */
  timeouts: z.number().int().optional(),
  retries: z.number().int().optional(),
  reused: z.number().int(),
  /** Measured trials in which the case's skill or agent was used. */
  fired: z.number().int(),
  /** The prompt as this arm got it. */
  prompt: z.string(),
  /** Under `--ablation skill`, the one skill that this arm lacks. It has the rest of the plugin. */
  lacks: z.string().optional(),
  /** Why stored trials could not be reused. */
  rerun_reason: z.string().nullable(),
  rerun_reason_tag: rerunReasonSchema.optional(),
  trials: z.array(trialResultSchema),
});
export type ArmResult = z.infer<typeof armResultSchema>;

export const graderInfoSchema = z.object({
  name: z.string(),
  type: z.string(),
  text: z.string(),
  weight: z.number(),
  hard: z.boolean(),
});
export type GraderInfo = z.infer<typeof graderInfoSchema>;

export const caseVerdictSchema = z.enum(['PASS', 'PARTIAL', 'FAIL']);
export type CaseVerdict = z.infer<typeof caseVerdictSchema>;

/** Parts of a target, by name. */
export const partsSchema = z.object({
  skills: z.array(z.string()),
  agents: z.array(z.string()),
  hooks: z.array(z.string()),
});
export type Parts = z.infer<typeof partsSchema>;

export const caseResultSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** A hook test's own heading, which stands for it as a prompt does for other cases. */
  title: z.string().optional(),
  format: z.string(),
  /** Relative to the folder in which the command ran. */
  file: z.string(),
  /** Equal in two runs when the task and its graders were the same. */
  fingerprint: z.string(),
  target: z.string().nullable(),
  subject: z.object({ kind: z.enum(['skill', 'agent', 'hook', 'plugin']), name: z.string() }),
  action: z.enum(['conversation', 'probe', 'hook-call', 'wired-hook']),
  tags: z.array(z.string()),
  language: z.string().nullable(),
  split: z.string().nullable(),
  group: z.string().nullable(),
  selection: z.array(
    z.object({ expect: z.enum(['fire', 'quiet']), skills: z.array(z.string()), held: z.boolean().nullable() }),
  ),
  /** The agent to which the work must be handed, where the case demands that. */
  delegate_to: z.string().optional(),
  model: z.string().nullable(),
  /** The effort of its sessions, as the host reported it. Null for a model that takes none. */
  effort: z.string().nullish(),
  /** Absent where it was left to the host. */
  effort_asked: z.string().optional(),
  judge_model: z.string().nullable(),
  /** The host's version, where all of its trials are from an earlier one than the run's. */
  claude_version: z.string().optional(),
  /** It was skipped because it needs what the host lacks. */
  host_lacks: z.literal(true).optional(),
  threshold: z.number(),
  /** `needs-input` stands only in stored scorecards. */
  status: z.enum(['measured', 'infra-error', 'api-error', 'missing-plugin', 'needs-input', 'skipped']),
  verdict: caseVerdictSchema.nullable(),
  /** Why it has no verdict, or why its verdict is lower than its score suggests. */
  reason: z.string().nullable(),
  reason_tag: reasonSchema.optional(),
  graders: z.array(graderInfoSchema),
  arms: z.object({
    with: armResultSchema,
    without: armResultSchema.optional(),
    old: armResultSchema.optional(),
    /** A probe without the plugins of `--alongside`. */
    alone: armResultSchema.optional(),
  }),
  /** For a probe that missed, what the model was told of its skill; null if that could not be learnt. */
  listed: listingSchema.nullish(),
  /** `with` less the baseline, which is `old` if there is one. */
  delta: z.number().nullable(),
  /** It passes as well without the target. */
  no_gain: z.boolean(),
  /** Why its last earlier result is not comparable with this one, if it is not. */
  previous_unlike: z.string().optional(),
  /** Its verdict in the last earlier run that measured it, where the two are comparable. */
  previous: z.object({ run_id: z.string(), verdict: caseVerdictSchema, score: z.number() }).nullable(),
  review_points: z.array(z.string()),
  /** The parts of its target that were used in a measured trial. */
  exercised: partsSchema,
  /** Absent where its target's skills have no file but their SKILL.md. */
  skill_files: fileUseSchema.optional(),
});
export type CaseResult = z.infer<typeof caseResultSchema>;

export function trialsOf(result: CaseResult): TrialResult[] {
  return Object.values(result.arms).flatMap((arm) => arm?.trials ?? []);
}
