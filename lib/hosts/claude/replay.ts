import { setTimeout as sleep } from 'node:timers/promises';
import { type ScriptedReply, startScriptedModel } from '../../llm/scripted-model.ts';
import { describeRequest, type ModelRequest, type RequestBody } from '../../llm/scripted-request.ts';
import { groupBy } from '../../stats/summary.ts';
import { isRecord } from '../../system/documents.ts';
import type { Replayed, TrialRequest } from '../host.ts';
import { converse } from './conversation.ts';
import { scriptedCredentials } from './credentials.ts';
import type { Claude } from './environment.ts';
import { parseEvent } from './events.ts';
import { withoutRerouting } from './wired-hook.ts';

/** Few enough that Claude Code never compacts a replay. */
const USAGE = { input_tokens: 1, output_tokens: 1 };
/** The request that makes a summary is not in the stream, so what followed it cannot be replayed. */
const COMPACTED = '"subtype":"compact_boundary"';
/** How long a reply waits for the ones before it. A replay that has gone astray never asks for them. */
const ORDER_WAIT_MS = 5000;

interface Recorded {
  position: number;
  reply: ScriptedReply;
  /** The call that started the subagent which got this reply. */
  parent: string | undefined;
  /** By the id of each of its calls, the prompt that it gave a subagent. */
  prompts: [id: string, prompt: string][];
}

/** The model of a replay. It gives each recorded reply once, and keeps the requests. */
class Recording {
  readonly requests: string[] = [];
  #left: Recorded[];
  readonly #prompts = new Map<string | undefined, string>();
  #wasAskedMore = false;
  #given = 0;

  constructor(stream: string[]) {
    const events = stream
      .flatMap((line) => parseEvent(line) ?? [])
      .filter((event) => event.kind === 'assistant')
      .filter((event) => !event.is_api_error_message && event.message.model !== '<synthetic>');
    // Each block of a message is an event of its own.
    this.#left = groupBy(events, ({ message }) => message.id ?? '').map((same, position) => {
      const blocks = same.flatMap(({ message }) => (typeof message.content === 'string' ? [] : message.content));
      const calls = blocks.filter(({ type }) => type === 'tool_use');
      const hasNotes = same.some(({ thinking_display }) => thinking_display === 'updates');
      return {
        position,
        reply: {
          think: blocks.flatMap(({ thinking }) => (hasNotes && thinking) || []),
          say: blocks.flatMap(({ type, text = '' }) => (type === 'text' ? text : [])),
          calls: calls.map(({ name = '', input = {} }) => ({ tool: name, input })),
          usage: USAGE,
        },
        parent: same[0].parent_tool_use_id,
        prompts: calls.flatMap(({ id = '', name, input }) => (name === 'Agent' ? [[id, String(input?.prompt)]] : [])),
      };
    });
  }

  get wasFollowed(): boolean {
    return this.#left.length === 0 && !this.#wasAskedMore;
  }

  async respond({ body, headers }: ModelRequest): Promise<ScriptedReply> {
    // Subagents may ask in any order. Each is known by the prompt with which its conversation opens.
    const opening = describeRequest({ model: body.model, messages: body.messages.slice(0, 1) }, headers).text;
    const next =
      this.#left.find(({ parent }) => opening.includes(this.#prompts.get(parent) ?? '\0')) ??
      this.#left.find(({ parent }) => !this.#prompts.has(parent));
    this.#wasAskedMore ||= !next;
    this.#left = this.#left.filter((each) => each !== next);
    for (const [id, prompt] of next?.prompts ?? []) this.#prompts.set(id, prompt);
    // What the main thread hears of a subagent in the background, and when, depends on the order of their replies.
    const giveUpAt = performance.now() + ORDER_WAIT_MS;
    while (next && this.#given < next.position && performance.now() < giveUpAt) await sleep(10);
    this.#given++;
    this.requests.push(comparable(body));
    return next?.reply ?? { say: 'The recording ends here.', usage: USAGE };
  }
}

/** A request without its session's id. The results of calls made together come in the order in which they ended. */
function comparable(body: RequestBody): string {
  const idOf = (block: unknown): string => (isRecord(block) && block.tool_use_id ? String(block.tool_use_id) : '');
  const inOrder = (blocks: unknown[]): unknown[] => [
    ...blocks.filter(idOf).sort((a, b) => idOf(a).localeCompare(idOf(b))),
    ...blocks.filter((block) => !idOf(block)),
  ];
  const messages = body.messages.map(({ role, content }) => ({
    role,
    content: Array.isArray(content) ? inOrder(content) : content,
  }));
  return JSON.stringify({ ...body, messages, metadata: undefined }, (key, value) =>
    // It marks whichever block came last.
    key === 'cache_control' ? undefined : value,
  );
}

function withoutIds(text: string): string {
  const tasks = [...text.matchAll(/(?:agentId|background with ID): (a[0-9a-f]{16}|b[0-9a-z]{8})\b/g)];
  return tasks
    .reduce((rest, [, id = '']) => rest.replaceAll(id, 'task'), text)
    .replace(/toolu_scripted_\d+/g, 'toolu')
    .replace(/\/tmp\/claude-\d+\/[\w-]+\/[0-9a-f-]{36}\//g, '/session/')
    .replace(/duration_ms: \d+<\/usage>/g, '</usage>')
    .replace(/<duration_ms>\d+<\/duration_ms>/g, '')
    .replace(/\/projects\/[\w-]+\/[\w-]+\/tool-results\/\w+/g, '/tool-results');
}

/** Holds a stored trial's session again, with a model on loopback that gives the recorded replies. It is free. */
export async function replay(
  claude: Claude,
  request: TrialRequest,
  stream: string[],
  pluginCache?: string,
): Promise<Replayed> {
  if (stream.some((line) => line.includes(COMPACTED))) return { hostResult: {}, requests: null, withoutIds };
  const { action, isolation } = request;
  const recording = new Recording(stream);
  const model = await startScriptedModel((each) => recording.respond(each));
  try {
    const { hostResult } = await converse(
      { ...claude, credentials: scriptedCredentials(model.url, claude.callerEnv) },
      {
        ...request,
        action: { ...action, env: withoutRerouting(action.env) },
        isolation: { ...isolation, variables: withoutRerouting(isolation.variables) },
      },
      pluginCache,
    );
    return { hostResult, requests: recording.wasFollowed ? recording.requests : null, withoutIds };
  } finally {
    await model.close();
  }
}
