import * as z from 'zod';
import type { AskContext, MessagePart, ModelReply, Question } from '../../llm/ask.ts';
import { tryParseJson } from '../../system/attempt.ts';
import { isRecord } from '../../system/documents.ts';
import { removeTree } from '../../system/files.ts';
import type { Codex } from './home.ts';
import { failureOf } from './outcome.ts';
import { bareSession } from './preflight.ts';
import { runSession } from './session.ts';

/** The API's strict mode wants every property required, so an optional one is offered as null, and none has a default. */
export function strictSchema(schema: z.ZodType): unknown {
  const { $schema: _draft, ...strict } = z.toJSONSchema(schema, {
    override({ jsonSchema }) {
      delete jsonSchema.default;
      const { properties, required = [] } = jsonSchema;
      if (!properties) return;
      for (const [name, property] of Object.entries(properties))
        if (!required.includes(name) && typeof property === 'object')
          properties[name] = { anyOf: [property, { type: 'null' }] };
      Object.assign(jsonSchema, { required: Object.keys(properties), additionalProperties: false });
    },
  });
  return strict;
}

/** Codex does not check the reply. The caller does, against the question's own schema. */
function valueIn(reply: string, schema: z.ZodType): unknown {
  const json = reply.trim().replace(/^```(?:json)?\n(.*)\n```$/s, '$1');
  const value = tryParseJson(json);
  const withoutNulls = (_key: string, part: unknown): unknown =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).filter(([, each]) => each !== null)) : part;
  return value === undefined || schema.safeParse(value).success ? value : JSON.parse(json, withoutNulls);
}

function inputOf(part: MessagePart): unknown {
  return part.type === 'text'
    ? part
    : { type: 'image', url: `data:${part.source.media_type};base64,${part.source.data}` };
}

/** Puts a question to a model through Codex, with our instructions in place of its own, and no tool that works. */
export async function ask(
  codex: Codex,
  question: Question,
  { newFolder, signal, onRateLimit }: AskContext,
): Promise<ModelReply> {
  const bare = bareSession(newFolder());
  const parts: MessagePart[] = [{ type: 'text', text: question.shared }, ...question.parts];
  const input = parts.filter((part) => part.type !== 'text' || part.text).map(inputOf);
  const session = await runSession(codex, {
    ...bare,
    model: question.model,
    config: {
      skills: { bundled: { enabled: false }, include_instructions: false },
      agents: { enabled: false },
      include_permissions_instructions: false,
      include_environment_context: false,
    },
    features: { shell_tool: false, view_image: false, sleep_tool: false },
    // With no environment there is no file to read, and no sandbox to start.
    thread: { baseInstructions: question.system, environments: [] },
    schema: strictSchema(question.schema),
    maxTurns: 3,
    nextMessage: (reply) => (reply === null ? { text: '', input: () => input } : null),
    timeoutMs: question.timeoutMs,
    signal,
    onRateLimit,
  }).finally(() => removeTree(bare.folder));
  const { replies, tokens } = session.observer;
  const value = valueIn(replies.at(-1) ?? '', question.schema);
  return { value, failure: failureOf(session), costUsd: null, tokens };
}
