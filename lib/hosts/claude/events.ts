import * as z from 'zod';
import { tryParseJson } from '../../system/attempt.ts';
import { compiled } from '../../system/schemas.ts';

/** The stream gains fields and event types with each release, so anything unexpected is read as absent. */
const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const text = maybe(z.string());
const number = maybe(z.number());
const flag = maybe(z.boolean());
const list = <T extends z.ZodType>(item: T) => z.array(item).default([]).catch([]);
const record = z.record(z.string(), z.unknown());
/** Set where a message or a turn comes of a background task or a hook, and not from the user. */
const origin = maybe(z.object({ kind: text }));

const blockSchema = z.object({
  type: text,
  text,
  thinking: text,
  id: text,
  name: text,
  input: maybe(record),
  tool_use_id: text,
  content: z.unknown().optional(),
  is_error: flag,
});
export type Block = z.infer<typeof blockSchema>;

const initSchema = z.object({
  model: z.string().catch(''),
  claude_code_version: z.string().catch('unknown'),
  sandbox_enabled: flag,
  tools: list(z.string()),
  skills: list(z.string()),
  slash_commands: list(z.string()),
  agents: list(z.string()),
  plugins: list(z.object({ name: z.string(), path: text })),
  plugin_errors: list(z.object({ plugin: text, type: text, message: text })),
  mcp_servers: list(z.object({ name: z.string(), status: text })),
});
export type Init = z.infer<typeof initSchema>;

const messageSchema = z.object({
  message: z.object({
    id: text,
    model: text,
    content: z.union([z.string(), z.array(blockSchema)]).catch([]),
    stop_details: maybe(z.object({ category: text })),
    usage: maybe(
      z.object({ input_tokens: number, cache_read_input_tokens: number, cache_creation_input_tokens: number }),
    ),
  }),
  parent_tool_use_id: text,
  isReplay: flag,
  origin,
  /** `updates` where its thinking blocks are notes for the user. Any others may be reasoning. */
  thinking_display: text,
  tool_result_meta: list(
    z.object({
      id: text,
      refused_by: text,
      call_ended: text,
      non_execution_kind: text,
      blocked_hosts: list(z.string()),
    }),
  ),
  is_api_error_message: flag,
  error: text,
  api_error: text,
  api_error_code: text,
  api_error_status: number,
  request_id: text,
});
export type MessageEvent = z.infer<typeof messageSchema>;

const usageSchema = z.object({
  inputTokens: number,
  outputTokens: number,
  cacheReadInputTokens: number,
  cacheCreationInputTokens: number,
  costBasis: text,
});

const resultSchema = z.object({
  subtype: text,
  is_error: flag,
  terminal_reason: text,
  stop_reason: text,
  result: text,
  origin,
  num_turns: number,
  total_cost_usd: number,
  modelUsage: z.record(z.string(), usageSchema).default({}).catch({}),
  structured_output: z.unknown().optional(),
  errors: list(z.string()),
});
export type ResultEvent = z.infer<typeof resultSchema>;

const retrySchema = z.object({ attempt: number, max_retries: number, error: text, error_status: number });
export type Retry = z.infer<typeof retrySchema>;

const controlSchema = z.object({
  request_id: z.string(),
  request: z.object({
    subtype: text,
    tool_name: text,
    tool_use_id: text,
    decision_reason_type: text,
    decision_reason: text,
    /** Set where a hook asks for approval, and Claude Code would have asked anyway. */
    hook_asked: flag,
    hook_ask_reason: text,
    /** Set where the only objection is that a path is a sensitive one. */
    classifier_approvable: flag,
    /** Set where a managed policy makes Claude Code ignore our permission rules. */
    managed_rules_only: flag,
    server_name: text,
    message: z.unknown().optional(),
    input: record.default({}).catch({}),
  }),
});
export type ControlRequest = z.infer<typeof controlSchema>;

const policySchema = z.object({
  env: z.record(z.string(), z.coerce.string()).default({}).catch({}),
  apiKeyHelper: text,
  allowManagedHooksOnly: flag,
  disableAllHooks: flag,
  allowManagedPermissionRulesOnly: flag,
  permissions: z.object({ allow: list(z.string()), deny: list(z.string()) }).catch({ allow: [], deny: [] }),
});
export type ManagedPolicy = z.infer<typeof policySchema>;

const serverStatusSchema = z.object({
  name: z.string(),
  tools: list(z.object({ name: z.string(), annotations: maybe(z.object({ readOnly: flag })) })),
});
export type ServerStatus = z.infer<typeof serverStatusSchema>;

/** Of the responses to our requests, only those to `get_settings` and `mcp_status` are read. */
const responseSchema = z.object({
  response: z.object({
    request_id: text,
    response: maybe(
      z.object({
        sources: list(z.object({ source: text, settings: maybe(record) })),
        applied: maybe(z.object({ effort: text })),
        mcpServers: list(serverStatusSchema),
      }),
    ),
  }),
});

/** The settings under which a session runs, and that are not ours to choose. */
export interface InForce {
  policy: ManagedPolicy;
  /** Null for a model that takes none. */
  effort: string | null;
}

export function settingsIn(answer?: z.infer<typeof responseSchema>['response']['response']): InForce {
  const managed = answer?.sources.find(({ source }) => source === 'policySettings')?.settings;
  return { policy: policySchema.parse(managed ?? {}), effort: answer?.applied?.effort ?? null };
}

const SCHEMAS = {
  init: initSchema,
  assistant: messageSchema,
  user: messageSchema,
  result: resultSchema,
  api_retry: retrySchema,
  control_request: controlSchema,
  control_response: responseSchema,
  rate_limit_event: z.object({ rate_limit_info: z.object({ isUsingOverage: flag }) }),
  control_cancel_request: z.object({}),
  model_fallback: z.object({}),
  hook_started: z.object({ hook_id: text }),
  hook_response: z.object({
    hook_id: text,
    hook_event: text,
    hook_name: text,
    exit_code: number,
    stdout: text,
    stderr: text,
  }),
  task_started: z.object({ task_id: text, tool_use_id: text, subagent_type: text, description: text }),
  task_notification: z.object({ task_id: text }),
  background_tasks_changed: z.object({ tasks: list(z.unknown()) }),
  session_state_changed: z.object({ state: text }),
  /** A part of a reply that is still being written. */
  stream_event: z.object({}),
};

type Kind = keyof typeof SCHEMAS;
export type StreamEvent = { [K in Kind]: { kind: K } & z.infer<(typeof SCHEMAS)[K]> }[Kind];

/** Null for a line that is not JSON, or an event that we have no use for. */
export function parseEvent(line: string): StreamEvent | null {
  const raw = tryParseJson(line) as { type?: string; subtype?: string } | null | undefined;
  const kind = (raw?.type === 'system' ? raw.subtype : raw?.type) ?? '';
  if (!Object.hasOwn(SCHEMAS, kind)) return null;
  const parsed = compiled(SCHEMAS[kind as Kind]).safeParse(raw);
  return parsed.success ? ({ kind, ...parsed.data } as StreamEvent) : null;
}
