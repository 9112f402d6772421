import * as z from 'zod';
import type { ModelRequest } from '../../llm/scripted-request.ts';
import { isRecord } from '../../system/documents.ts';
import { isFromModel, type RawItem, rawItemSchema, readListing, textOf } from './events.ts';

export const responsesBodySchema = z.looseObject({
  model: z.string(),
  instructions: z.string().optional(),
  input: z.array(rawItemSchema),
  text: z.looseObject({ format: z.looseObject({ schema: z.record(z.string(), z.unknown()) }).optional() }).optional(),
});
export type ResponsesBody = z.infer<typeof responsesBodySchema>;

/** What Codex itself puts into a user's message. */
const CONTEXT = /^(<(environment_context|skill|turn_aborted|subagent_notification)>|# AGENTS\.md)/;
/** What it puts before a result. */
const RESULT_HEADING = /^(?:Script \w+|Chunk ID|Exit code|Wall time).*?Output:\n+/s;

/** A script's Agent call returns with the work done. Codex's returns at once, so the scripted model adds this step. */
export const WAIT = { type: 'function_call', name: 'wait_agent', namespace: 'collaboration', arguments: '{}' };

export function mustWait({ input }: ResponsesBody): boolean {
  return input.findLast(isFromModel)?.name === 'spawn_agent';
}

/** A Responses API request in the form that scripts know, so that one script rehearses every host. */
export function describeResponsesRequest(body: ResponsesBody, headers: ModelRequest['headers']): ModelRequest {
  const { model, instructions } = body;
  const waits = body.input.filter(({ name }) => name === WAIT.name).map(({ call_id }) => call_id);
  const input = body.input.filter(({ call_id }) => !waits.includes(call_id));
  const isResult = ({ type }: RawItem): boolean => type.endsWith('_output');
  const text = [instructions ?? '', ...input.map(textOf)].join('\n');
  const typed = input
    .filter(({ role, type }) => role === 'user' || type === 'agent_message')
    .flatMap(({ content }) =>
      [content].flat().map((part) => textOf(isRecord(part) && part.encrypted_content ? part.encrypted_content : part)),
    )
    .filter((each) => each && !CONTEXT.test(each));
  const messages = input
    .filter((item) => item.role !== 'developer')
    .map((item) => ({ role: isFromModel(item) ? 'assistant' : 'user', content: textOf(item) }));
  return {
    body: { ...body, model, messages },
    headers,
    schema: body.text?.format?.schema ?? null,
    text,
    prompt: typed.join('\n'),
    step: messages.filter(({ role }, index) => role === 'assistant' && messages[index - 1]?.role !== 'assistant')
      .length,
    cwd: /<cwd>(.*)<\/cwd>/.exec(text)?.[1] ?? '',
    skills: Object.fromEntries(readListing(text).map(({ name, description }) => [name, description])),
    toolResults: input.filter(isResult).map((item) => textOf(item).replace(RESULT_HEADING, '')),
  };
}
