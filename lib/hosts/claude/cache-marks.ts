import type { MessagePart, Question } from '../../llm/ask.ts';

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
