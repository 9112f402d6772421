import { priceOf } from '../../llm/prices.ts';
import type { MessageEvent } from './events.ts';

/** What a session saved by reading from the prompt cache what other sessions had written there. */
export class BorrowedCache {
  /** Null once it has borrowed on a model whose price is not known. */
  savedUsd: number | null = 0;
  /** For the main thread and each subagent, its longest request so far: the most that it can have written itself. */
  readonly #sent = new Map<string | undefined, number>();

  see({ message: { model = '', usage }, parent_tool_use_id: thread }: MessageEvent): void {
    const input_tokens = usage?.input_tokens ?? 0;
    const [read, written] = [usage?.cache_read_input_tokens ?? 0, usage?.cache_creation_input_tokens ?? 0];
    const own = this.#sent.get(thread) ?? 0;
    this.#sent.set(thread, Math.max(own, input_tokens + read + written));
    if (read <= own || this.savedUsd === null) return;
    const [paid, alone] = [read, own].map((cached) =>
      priceOf(model, {
        input_tokens,
        output_tokens: 0,
        cache_read_input_tokens: cached,
        cache_creation_input_tokens: written + read - cached,
      }),
    );
    this.savedUsd = paid && alone ? this.savedUsd + alone - paid : null;
  }
}
