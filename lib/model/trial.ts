import * as z from 'zod';
import { dependenciesSchema, stagedWorkspaceSchema } from './dependencies.ts';
import { hookOutputSchema, wiringSchema } from './hook.ts';
import { mockCallSchema } from './mock.ts';
import { setbackSchema } from './reason.ts';

export const failureSchema = z.object({
  kind: z.enum([
    'api', // the model API refused or failed
    'rate-limit',
    'usage-limit',
    'login',
    'timeout',
    'crash',
    'setup',
    'model-changed',
    'not-loaded', // the arm was not what it was meant to be
    'withheld', // only in stored scorecards; see `hampered`
    'judge',
    'not-run', // the run stopped first
  ]),
  message: z.string(),
  /** Whether the model API gave this answer to a trial's request. */
  from_api: z.boolean(),
  request_id: z.string().nullable(),
  /** The fault lay outside the trial's own work, so trying again favours no kind of trial. */
  outage: z.boolean().optional(),
});
/** Why a trial is not measured. */
export type Failure = z.infer<typeof failureSchema>;

export function failure(kind: Failure['kind'], message: string): Failure {
  return { kind, message, from_api: false, request_id: null };
}

export function outage(found: Failure): Failure {
  return { ...found, outage: true };
}

/** The message, with the id by which the API's support can find the request. */
export function describeFailure({ message, request_id }: Failure): string {
  return request_id ? `${message} (request ${request_id})` : message;
}

export const storedFileSchema = z.object({
  /** Relative to the workspace, with forward slashes. */
  path: z.string(),
  /** The object in the pool; for a link, its destination. Only empty folders are listed. */
  hash: z.string(),
  size: z.number(),
  type: z.enum(['file', 'executable', 'link', 'folder']),
  change: z.enum(['same', 'created', 'changed', 'deleted']),
  /** The earlier content of a changed file. */
  before: z.string().optional(),
  /** Why its content was not kept. */
  unread: z.string().optional(),
});
export type StoredFile = z.infer<typeof storedFileSchema>;

export const skillUseSchema = z.object({
  /** Without a prefix for the target's own skills; as invoked for any other. */
  name: z.string(),
  own: z.boolean(),
  via: z.enum(['tool', 'slash']),
  /** Whether its body reached the model. */
  loaded: z.boolean(),
  /** How many tool calls came before it. */
  position: z.number(),
  /** Set where it was typed, and ran on a model of its own in place of the run's. */
  model: z.string().optional(),
});
export type SkillUse = z.infer<typeof skillUseSchema>;

/** Whether any of the named skills fired; with no names, any of the target's. A probe stops before its choice loads. */
export function anyFired(uses: SkillUse[], names: string[], choiceIsEnough: boolean): boolean {
  return uses.some(
    ({ name, own, loaded }) => own && (loaded || choiceIsEnough) && (names.length === 0 || names.includes(name)),
  );
}

export const agentUseSchema = z.object({
  name: z.string(),
  own: z.boolean(),
  via: z.enum(['main', 'delegated']),
  model: z.string().nullable(),
  /** The tools that it called. */
  tools: z.array(z.string()),
});
export type AgentUse = z.infer<typeof agentUseSchema>;

export const answerSchema = z.object({ question: z.string(), answer: z.string() });
export type Answer = z.infer<typeof answerSchema>;

export const denialSchema = z.object({
  tool: z.string(),
  /** The path, command or host. */
  detail: z.string(),
  by: z.enum(['permissions', 'sandbox', 'hook']),
  /** Set where the sandbox refused a file. */
  file: z.boolean().optional(),
  /** Absent where a hook or a deny rule refused it, and in older records. */
  kind: z
    .enum([
      'tool', // offered, and not granted
      'missing-tool', // not offered
      'host',
      'network', // by a program that does not use the sandbox's proxy
      'socket',
      'local-server',
      'guarded-file', // a name that programs outside the sandbox obey, or the machine's own temporary folder
      'outside', // any other file beyond the workspace: the user's home, repository or suite
    ])
    .optional(),
});
export type Denial = z.infer<typeof denialSchema>;
export type DenialKind = NonNullable<Denial['kind']>;

/** One real run of one case in one arm, as the pool holds it. */
export const trialSchema = z.object({
  format_version: z.literal(1),
  /** The host that ran it, and so the format of its stream. Absent means Claude Code. */
  host: z.string().optional(),
  run_id: z.string(),
  repeat: z.number().int(),
  started_at: z.string(),
  duration_ms: z.number(),
  cost_usd: z.number().nullable(),
  /** What the session would have cost had no other filled the prompt cache, and without the replies of agent mocks. */
  cold_cost_usd: z.number().nullish(),
  tokens: z.number().nullable(),
  turns: z.number(),
  /** As the host reported it. Null for a model that takes none. */
  effort: z.string().nullish(),
  failure: failureSchema.nullable(),
  /** How each earlier attempt at this trial failed. */
  earlier_attempts: z.array(failureSchema).optional(),
  ending: z.enum(['completed', 'turn-cap', 'question', 'stopped']),
  /** The question that no scripted answer met. */
  question: z.string().nullable(),
  /** The questions that got a scripted answer. */
  answers: z.array(answerSchema).default([]),
  /** The last text of each turn. */
  replies: z.array(z.string()),
  skills: z.array(skillUseSchema),
  /** The host told the model the skills' names, and no description. */
  names_only: z.literal(true).optional(),
  agents: z.array(agentUseSchema),
  denials: z.array(denialSchema),
  /** The sandbox itself or a managed policy failed it, so it could have scored more: the cause, and what settles it. */
  hampered: z.string().optional(),
  hampered_tag: setbackSchema.optional(),
  /** Writes outside the workspace and reads of the suite that succeeded. */
  escapes: z.array(z.string()),
  hook: hookOutputSchema.nullable(),
  /** The hooks that ran, as Claude Code names them: `PreToolUse:Bash`. */
  hooks_run: z.array(z.string()).default([]),
  wiring: wiringSchema.optional(),
  /** Absent where the arm has no mock. */
  mock_calls: z.array(mockCallSchema).optional(),
  /** The object that holds the host's raw stream. */
  stream: z.string().nullable(),
  /** Where the workspace stood, to make sense of the paths in the stream. */
  workspace: z.string(),
  cwd: z.string(),
  files: z.array(storedFileSchema),
  /** What it wrote in its home or a temporary folder, and named. A path begins with `~`, `$TMPDIR` or `/tmp`. */
  outside_files: z.array(storedFileSchema).optional(),
  /** The object that lists the target's files as they were tested. */
  snapshot: z.string().nullable(),
  /** The files and folders of the target that its file tools were given; `.` is all of them. */
  opened: z.array(z.string()),
  /** Absent where nothing was observed, so that it depends on the whole target. */
  dependencies: dependenciesSchema.optional(),
  /** Present where a set-up script ran. */
  staged: stagedWorkspaceSchema.optional(),
});
export type TrialRecord = z.infer<typeof trialSchema>;

/** What performing a case's action finds out. The rest of the record is the same for every action. */
export type HostResult = Partial<Omit<TrialRecord, 'format_version' | 'run_id' | 'repeat' | 'files' | 'snapshot'>>;

/** `id` is `<key>/<hash of the record>`, which is also its place in the pool. */
export type Trial = TrialRecord & { id: string };

/** The files of a target, by relative path. A manifest, skill or agent also has the hashes of its parts. */
export const snapshotSchema = z.record(
  z.string(),
  z.object({
    hash: z.string(),
    executable: z.boolean(),
    /** What acts on every session. */
    head: z.string().optional(),
    /** All but the body, inert keys included. */
    front: z.string().optional(),
    body: z.string().optional(),
  }),
);
export type Snapshot = z.infer<typeof snapshotSchema>;
