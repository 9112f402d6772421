import type { Replayed, TrialRequest } from '../host.ts';
import { converse } from './conversation.ts';
import { scriptedCredentials } from './credentials.ts';
import { isFromModel, parseEvent, type RawItem } from './events.ts';
import type { Codex } from './home.ts';
import { startResponsesModel } from './scripted-model.ts';

/** Few enough that Codex never compacts a replay. */
const USAGE = { input_tokens: 1, output_tokens: 1 };
/** What Codex makes up for each session, request or command. */
const MADE_UP = ['id', 'prompt_cache_key', 'client_metadata', 'internal_chat_message_metadata_passthrough'];

function withoutIds(text: string): string {
  return text
    .replace(/Wall time:? [\d.]+ seconds|Chunk ID: \w+|codex-arg0\w+/g, '')
    .replace(/\\*"(chunk_id|wall_time_seconds)\\*":[^,]*/g, '');
}

/** The model's replies in order. Null where subagents or a summary took part, whose requests cannot be told apart. */
function recordedReplies(stream: string[]): RawItem[][] | null {
  const replies: RawItem[][] = [[]];
  for (const { method, params } of stream.flatMap((line) => parseEvent(line) ?? [])) {
    if (method === 'item/completed' && /^(subAgentActivity|contextCompaction)$/.test(params.item.type)) return null;
    if (method === 'rawResponseItem/completed' && isFromModel(params.item)) replies.at(-1)?.push(params.item);
    if (method === 'rawResponse/completed') replies.push([]);
  }
  return replies.at(-1)?.length ? replies : replies.slice(0, -1);
}

/** Holds a stored trial's session again, with a model on loopback that gives the recorded replies. It is free. */
export async function replay(codex: Codex, request: TrialRequest, stream: string[]): Promise<Replayed> {
  const replies = recordedReplies(stream);
  if (!replies) return { hostResult: {}, requests: null, withoutIds };
  const requests: string[] = [];
  const model = await startResponsesModel(({ body, step }) => {
    requests.push(
      JSON.stringify({ ...body, messages: undefined }, (key, value) => (MADE_UP.includes(key) ? undefined : value)),
    );
    return { items: replies[step] ?? [], usage: USAGE };
  });
  try {
    const { hostResult } = await converse({ ...codex, credentials: scriptedCredentials(model.url) }, request);
    // At a turn cap, one more request may have left before the interruption.
    const asked = hostResult.ending === 'turn-cap' ? requests.slice(0, replies.length) : requests;
    return { hostResult, requests: asked.length === replies.length ? asked : null, withoutIds };
  } finally {
    await model.close();
  }
}
