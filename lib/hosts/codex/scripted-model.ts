import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { serveOnLoopback } from '../../llm/loopback.ts';
import type { ScriptedModel, ScriptedReply } from '../../llm/scripted-model.ts';
import type { ModelRequest } from '../../llm/scripted-request.ts';
import { callItems } from './scripted-calls.ts';
import {
  describeResponsesRequest,
  mustWait,
  type ResponsesBody,
  responsesBodySchema,
  WAIT,
} from './scripted-request.ts';

/** `items` are sent as they are, for what only this API has, such as reasoning. */
type Reply = (ScriptedReply & { items?: object[] }) | string;

function refuse(response: ServerResponse, { status, message, headers }: NonNullable<ScriptedReply['error']>): void {
  // Claude Code takes a 429 that may not be retried for a usage limit, and Codex one of this type.
  const isLimit = status === 429 && (headers?.['x-should-retry'] === 'false' || /usage limit/i.test(message ?? ''));
  const error = { type: isLimit ? 'usage_limit_reached' : 'api_error', message: message ?? `Scripted error ${status}` };
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify({ error }));
}

function itemsOf(reply: ScriptedReply, request: ModelRequest, body: ResponsesBody, id: string): object[] {
  const say = reply.json === undefined ? reply.say : JSON.stringify(reply.json);
  const calls = [...(reply.tool ? [{ tool: reply.tool, input: reply.input ?? {} }] : []), ...(reply.calls ?? [])];
  return [
    ...[say ?? []]
      .flat()
      .filter(Boolean)
      .map((text, index) => ({
        type: 'message',
        id: `msg_${id}_${index}`,
        role: 'assistant',
        content: [{ type: 'output_text', text }],
      })),
    ...calls
      .flatMap(({ tool, input }) => callItems(tool, input, request, body))
      .map((item, index) => ({ ...item, call_id: `call_${id}_${index}` })),
  ];
}

/** A Responses API on loopback, whose replies come from a function. The real Codex accepts it. */
export function startResponsesModel(
  respond: (request: ModelRequest) => Reply | Promise<Reply>,
): Promise<ScriptedModel> {
  return serveOnLoopback(refuse, async (incoming, response, id) => {
    response.setHeader('x-request-id', `req_${id}`);
    // This status makes Codex give up WebSockets at once.
    if (incoming.method !== 'POST') return refuse(response, { status: 426 });
    if (!incoming.url?.split('?')[0]?.endsWith('/responses')) return refuse(response, { status: 404 });
    const body = responsesBodySchema.parse(await json(incoming));
    const request = describeResponsesRequest(body, incoming.headers);
    const given = mustWait(body) ? { items: [{ ...WAIT, call_id: `call_${id}` }] } : await respond(request);
    const reply = typeof given === 'string' ? { say: given } : given;
    if (reply.error) return refuse(response, reply.error);
    const items = reply.items ?? itemsOf(reply, request, body, id);
    // About four bytes to a token.
    const { input_tokens = JSON.stringify(body).length >> 2, output_tokens = JSON.stringify(items).length >> 2 } =
      reply.usage ?? {};
    const usage = { input_tokens, output_tokens, total_tokens: input_tokens + output_tokens };
    const reason = reply.stop === 'refusal' ? 'content_filter' : 'max_output_tokens';
    const events = [
      { type: 'response.created', response: { id } },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      reply.stop
        ? { type: 'response.incomplete', response: { id, usage, incomplete_details: { reason } } }
        : { type: 'response.completed', response: { id, usage } },
    ];
    response.setHeader('content-type', 'text/event-stream');
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
}
