// The lines of a stored stream: Codex's notifications that matter, and ours (`lab/…`) for what those leave out.

import { posix } from 'node:path';
import * as z from 'zod';

const thread = { threadId: z.string() };
const text = z.string().nullish();

export const skillFileSchema = z.object({
  /** As Claude Code would call it, with the plugin's prefix. */
  name: z.string(),
  path: z.string(),
  /** Its first lines, by which a command's output shows that it was read. */
  opening: z.array(z.string()),
});
export type SkillFile = z.infer<typeof skillFileSchema>;

/** What a reader of the stream must know of the session. */
const settingSchema = z.object({
  cwd: z.string(),
  hasShell: z.boolean(),
  skills: z.array(skillFileSchema),
  pluginDirs: z.array(z.string()),
  /** The mocks' tools, as suites name them. */
  mockTools: z.array(z.string()),
});
export type Setting = z.infer<typeof settingSchema>;

export const hookInputSchema = z.object({
  hook_event_name: z.enum(['PreToolUse', 'PostToolUse']),
  tool_use_id: z.string(),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()).catch({}),
  tool_response: z.unknown().optional(),
  cwd: z.string(),
  agent_id: text,
});

const turnErrorSchema = z.object({
  message: z.string(),
  codexErrorInfo: z.unknown().optional(),
  additionalDetails: text,
});
export type TurnError = z.infer<typeof turnErrorSchema>;

const itemSchema = z.object({
  type: z.string(),
  id: z.string(),
  text,
  questions: z.unknown().optional(),
  status: text,
  aggregatedOutput: text,
  query: text,
  changes: z.array(z.object({ path: z.string(), kind: z.object({ move_path: text }) })).optional(),
});
export type Item = z.infer<typeof itemSchema>;

/** An item of the conversation as the model's API has it. */
export const rawItemSchema = z.looseObject({ type: z.string().default('message'), role: text });
export type RawItem = z.infer<typeof rawItemSchema>;

const event = <M extends string, P extends z.ZodType>(method: M, params: P) =>
  z.object({ method: z.literal(method), params });

const eventSchema = z.discriminatedUnion('method', [
  event('lab/start', settingSchema.extend(thread)),
  event('lab/user', z.object({ text: z.string() })),
  event(
    'lab/hook',
    hookInputSchema.extend({ refusal: z.object({ as: z.enum(['denied', 'stopped']), why: z.string() }).optional() }),
  ),
  event('lab/output', z.object({ itemId: z.string(), text: z.string() })),
  event('item/commandExecution/terminalInteraction', z.object({ itemId: z.string(), stdin: z.string().min(1) })),
  event('turn/started', z.object({ ...thread, turn: z.object({ id: z.string() }) })),
  event(
    'turn/completed',
    z.object({ ...thread, turn: z.object({ status: z.string(), error: turnErrorSchema.nullish() }) }),
  ),
  event('item/started', z.object({ ...thread, item: itemSchema })),
  event('item/completed', z.object({ ...thread, item: itemSchema })),
  event('rawResponseItem/completed', z.object({ ...thread, item: rawItemSchema })),
  event('rawResponse/completed', z.object({ ...thread, usage: z.object({ totalTokens: z.number() }).nullish() })),
  event('thread/tokenUsage/updated', z.object(thread)),
  event('error', z.object({ ...thread, error: turnErrorSchema, willRetry: z.boolean() })),
  event('model/rerouted', z.object({ ...thread, toModel: z.string() })),
]);
export type CodexEvent = z.infer<typeof eventSchema>;
export type HookEvent = Extract<CodexEvent, { method: 'lab/hook' }>['params'];

export function eventOf(message: unknown): CodexEvent | undefined {
  return eventSchema.safeParse(message).data;
}

/** The text of a message, or of a call's result. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join('\n');
  const part = z.looseObject({}).safeParse(content).data;
  return part ? textOf(part.text ?? part.content ?? part.output) : '';
}

/** Whether the model wrote it. */
export function isFromModel({ type, role }: RawItem): boolean {
  return role === 'assistant' || type === 'reasoning' || type.endsWith('_call');
}

export const skillListSchema = z.object({
  data: z.array(
    z.object({
      skills: z.array(z.object({ name: z.string(), path: z.string() })),
      errors: z.array(z.object({ path: z.string(), message: z.string() })),
    }),
  ),
});
/** The skills that Codex has loaded, and why it dropped the others. */
export type SkillList = z.infer<typeof skillListSchema>['data'][number];

export interface Listed {
  name: string;
  /** Empty where Codex sent the name alone. */
  description: string;
  path: string;
}

/** Reads the message in which Codex tells the model of the skills. */
export function readListing(text: string): Listed[] {
  const message = /<skills_instructions>.*?<\/skills_instructions>/s.exec(text)?.[0] ?? '';
  const roots = new Map([...message.matchAll(/^- `(\w+)` = `(.*)`$/gm)].map(([, alias, path]) => [alias, path]));
  return [...message.matchAll(/^- (.+?): (?:(.*) )?\(file: (.*)\)$/gm)].map(
    ([, name = '', description = '', file = '']) => {
      const [alias, ...rest] = file.split('/');
      const root = roots.get(alias);
      return { name, description, path: root ? posix.join(root, ...rest) : file };
    },
  );
}
