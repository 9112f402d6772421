import { hashValue } from '../system/hash.ts';
import type { Ask, MessagePart, Question } from './ask.ts';

/** What a shorter text saves is not worth a wait, and some models would not cache it. */
const WORTH_WAITING_CHARS = 4096;

/** Names each start of a question that the prompt cache is asked to keep. */
function cachedStarts({ model, system, shared, parts, sharesParts }: Question): string[] {
  const starts = [shared, ...(sharesParts ? [JSON.stringify(parts.slice(0, -1))] : [])];
  return starts.flatMap((text, index) =>
    text.length < WORTH_WAITING_CHARS ? [] : hashValue([model, system, ...starts.slice(0, index + 1)]),
  );
}

/**
 * What a request writes to the prompt cache can be read only once its reply has begun. So of the questions that start
 * alike, the first is sent alone, and the others follow when its reply has begun or it has failed.
 */
export function inCacheOrder(ask: Ask): Ask {
  const written = new Map<string, Promise<void>>();
  return async (question) => {
    const starts = cachedStarts(question);
    const earlier = starts.flatMap((start) => written.get(start) ?? []);
    let onBegin = (): void => {};
    const begun = new Promise<void>((resolve) => {
      onBegin = resolve;
    });
    for (const start of starts) if (!written.has(start)) written.set(start, begun);
    await Promise.all(earlier);
    return ask({ ...question, onBegin }).finally(onBegin);
  };
}

type Block = MessagePart & { cache_control?: { type: 'ephemeral' } };

/** A question's message, with a mark for the five-minute cache at the end of each stretch that other questions repeat. */
export function markedContent({ shared, parts, sharesParts }: Question): Block[] {
  const blocks: MessagePart[] = [{ type: 'text', text: shared }, ...parts];
  return blocks.map((block, index) =>
    index === 0 || (sharesParts && index === blocks.length - 2)
      ? { ...block, cache_control: { type: 'ephemeral' } }
      : block,
  );
}
