// What a run's input would cost under the API's published rules for the prompt cache. It is a model, in bytes, over real
// requests: no real cache is tried. Nothing expires, as a benchmark is short, and output is not counted.
import { createHash } from 'node:crypto';
import type { Respond } from '../../lib/llm/scripted-model.ts';
import type { RequestBody } from '../../lib/llm/scripted-request.ts';
import { isRecord } from '../../lib/system/documents.ts';

export interface RecordedRequest {
  body: RequestBody;
  sentMs: number;
  /** When its reply began. Until then, no other request can read what it writes. */
  repliedMs: number;
}

/** In bytes. `weighted` is what they cost, in bytes at the plain input price. */
export interface InputBill {
  read: number;
  written: number;
  plain: number;
  weighted: number;
}

/** 512 tokens. Older models need up to 4,096. */
const SMALLEST_ENTRY_BYTES = 2048;
/** An entry is found at a mark, or in this many blocks before one. */
const LOOK_BACK = 19;
const WEIGHTS = { read: 0.1, fiveMinutes: 1.25, oneHour: 2 };

/** A request up to the end of one of its blocks. `mark` is the weight of a write, where that block has a mark. */
interface Prefix {
  id: string;
  bytes: number;
  mark: number | null;
}

/** Wraps a scripted model so that each request is added to `requests`. The model's own delay is the time to its first byte. */
export function recorded(requests: RecordedRequest[], respond: Respond): Respond {
  return async (request) => {
    const entry = { body: request.body, sentMs: performance.now(), repliedMs: Infinity };
    requests.push(entry);
    const reply = await respond(request);
    entry.repliedMs = performance.now();
    return reply;
  };
}

/** The bill for each request, in the order given. All of them share one cache, which starts empty. */
export function inputBills(requests: RecordedRequest[]): InputBill[] {
  const readableFromMs = new Map<string, number>();
  const bills = new Map<RecordedRequest, InputBill>();
  for (const request of requests.toSorted((a, b) => a.sentMs - b.sentMs)) {
    const prefixes = prefixesOf(request.body);
    const found = prefixes.findLast(
      ({ id }, index) =>
        (readableFromMs.get(id) ?? Infinity) <= request.sentMs &&
        prefixes.slice(index, index + LOOK_BACK + 1).some(({ mark }) => mark),
    );
    const read = found?.bytes ?? 0;
    let [cached, weighted] = [read, WEIGHTS.read * read];
    for (const { id, bytes, mark } of prefixes) {
      if (!mark || bytes < SMALLEST_ENTRY_BYTES) continue;
      readableFromMs.set(id, Math.min(readableFromMs.get(id) ?? Infinity, request.repliedMs));
      weighted += mark * Math.max(0, bytes - cached);
      cached = Math.max(cached, bytes);
    }
    const plain = (prefixes.at(-1)?.bytes ?? 0) - cached;
    bills.set(request, { read, written: cached - read, plain, weighted: weighted + plain });
  }
  return requests.flatMap((request) => bills.get(request) ?? []);
}

function prefixesOf({ model, tools = [], system, messages, output_config }: RequestBody): Prefix[] {
  const blocks = [
    ...blocksOf('tools', tools),
    // Claude Code's billing line differs between requests, and the API takes it out.
    ...blocksOf('system', system).filter(({ block }) => !String(block.text).startsWith('x-anthropic-billing-header')),
    ...messages.flatMap(({ role, content }) => blocksOf(role, content)),
  ];
  const hash = createHash('sha256').update(JSON.stringify([model, output_config?.format?.schema]));
  let bytes = 0;
  return blocks.map(({ place, block: { cache_control: control, ...content } }) => {
    // The order of a block's keys means nothing.
    const text = JSON.stringify(Object.fromEntries(Object.entries(content).sort(([a], [b]) => a.localeCompare(b))));
    bytes += Buffer.byteLength(text);
    const mark = isRecord(control) ? (control.ttl === '1h' ? WEIGHTS.oneHour : WEIGHTS.fiveMinutes) : null;
    return {
      id: hash
        .update(place + text)
        .copy()
        .digest('hex'),
      bytes,
      mark,
    };
  });
}

function blocksOf(place: string, content: unknown): { place: string; block: Record<string, unknown> }[] {
  const blocks: unknown[] = typeof content === 'string' ? [{ type: 'text', text: content }] : [content].flat();
  return blocks.filter(isRecord).map((block) => ({ place, block }));
}
