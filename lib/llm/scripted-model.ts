import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { serveOnLoopback } from './loopback.ts';
import { describeRequest, type ModelRequest, type RequestBody } from './scripted-request.ts';

export interface ScriptedReply {
  /** A list is sent as that many text blocks of one message. */
  say?: string | string[];
  /** Thinking blocks that come first: notes for the user where the request asks for updates, and otherwise reasoning. */
  think?: string[];
  /** Ends the message as one that the model declined to write, that ran out of tokens, or that never fitted its schema. */
  stop?: 'refusal' | 'max_tokens' | 'schema_enforcement_failed';
  /** The category that the API gives for a refusal. */
  category?: string;
  tool?: string;
  input?: Record<string, unknown>;
  /** Several calls in one message. */
  calls?: { tool: string; input: Record<string, unknown> }[];
  /** The reply to a request that has a schema. */
  json?: unknown;
  error?: { status: number; message?: string; headers?: Record<string, string> };
  /** The model to answer as, in place of the one that was asked for. */
  model?: string;
  /** Token counts to report, in place of an estimate from the sizes. */
  usage?: Record<string, number>;
}

export type Respond = (request: ModelRequest) => ScriptedReply | string | Promise<ScriptedReply | string>;

export interface ScriptedModel {
  url: string;
  close(): Promise<void>;
}

type Content =
  | { type: 'text'; text: string }
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'tool_use'; id: string; name: string; input: unknown };

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

/** A Messages API on loopback, whose replies come from a function. The real Claude Code and the SDK both accept it. */
export function startScriptedModel(respond: Respond): Promise<ScriptedModel> {
  return serveOnLoopback(refuse, async (incoming, response, id) => {
    response.setHeader('request-id', `req_${id}`);
    if (new URL(incoming.url ?? '', 'http://localhost').pathname !== '/v1/messages')
      return refuse(response, { status: 404 });
    const request = describeRequest((await json(incoming)) as RequestBody, incoming.headers);
    const given = await respond(request);
    const reply = typeof given === 'string' ? { say: given } : given;
    if (reply.error) return refuse(response, reply.error);
    const content = contentOf(reply, request, id);
    const message = {
      id: `msg_${id}`,
      type: 'message',
      role: 'assistant',
      model: reply.model ?? request.body.model,
      content,
      stop_reason: reply.stop ?? (content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn'),
      stop_details:
        reply.stop === 'refusal' ? { type: 'refusal', category: reply.category ?? null, explanation: null } : null,
      stop_sequence: null,
      // About four bytes to a token.
      usage: reply.usage ?? {
        input_tokens: Number(incoming.headers['content-length'] ?? 0) >> 2,
        output_tokens: JSON.stringify(content).length >> 2,
      },
    };
    response.setHeader('content-type', request.body.stream ? 'text/event-stream' : 'application/json');
    response.end(request.body.stream ? eventStream(message) : JSON.stringify(message));
  });
}

function contentOf(reply: ScriptedReply, { body }: ModelRequest, id: string): Content[] {
  const asTool = reply.json !== undefined && !body.output_config?.format;
  const say = reply.json === undefined || asTool ? reply.say : JSON.stringify(reply.json);
  const calls = [
    ...(asTool ? [{ tool: 'StructuredOutput', input: reply.json }] : []),
    ...(reply.tool ? [{ tool: reply.tool, input: reply.input ?? {} }] : []),
    ...(reply.calls ?? []),
  ];
  return [
    ...(reply.think ?? []).map((thinking) => ({ type: 'thinking' as const, thinking, signature: 'scripted' })),
    ...[say ?? []].flat().flatMap((text) => (text ? [{ type: 'text' as const, text }] : [])),
    ...calls.map(({ tool, input }, index) => ({
      type: 'tool_use' as const,
      id: `toolu_${id}_${index}`,
      name: tool,
      input,
    })),
  ];
}

function refuse(response: ServerResponse, { status, message, headers }: NonNullable<ScriptedReply['error']>): void {
  const error = { type: ERROR_TYPES[status] ?? 'api_error', message: message ?? `Scripted error ${status}` };
  response
    .writeHead(status, { 'content-type': 'application/json', ...headers })
    .end(JSON.stringify({ type: 'error', error }));
}

/** A block as it opens in a stream, and what then fills it. */
function inParts(block: Content): [Content, object] {
  if (block.type === 'text')
    return [
      { ...block, text: '' },
      { type: 'text_delta', text: block.text },
    ];
  if (block.type === 'thinking')
    return [
      { ...block, thinking: '' },
      { type: 'thinking_delta', thinking: block.thinking },
    ];
  return [
    { ...block, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
  ];
}

function eventStream(message: {
  content: Content[];
  stop_reason: string;
  stop_details: unknown;
  usage: object;
}): string {
  const { stop_reason, stop_details, usage } = message;
  const blocks = message.content.flatMap((block, index) => {
    const [empty, delta] = inParts(block);
    return [
      { type: 'content_block_start', index, content_block: empty },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ];
  });
  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null, stop_details: null } },
    ...blocks,
    { type: 'message_delta', delta: { stop_reason, stop_details, stop_sequence: null }, usage },
    { type: 'message_stop' },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}
