import type { StreamEvent } from './events.ts';

/** Follows a session up to its time limit, to tell a wait on the API from the trial's own work. */
export class Waits {
  readonly #limitMs: number;
  readonly #deadline: number;
  /** The tool calls, hooks and subagents that have begun and not ended. */
  readonly #busy = new Set<string | undefined>();
  #lastStepAt: number | null = null;

  constructor(limitMs: number, nowMs: number = performance.now()) {
    this.#limitMs = limitMs;
    this.#deadline = nowMs + limitMs;
  }

  see(event: StreamEvent, nowMs: number = performance.now()): void {
    if (nowMs >= this.#deadline) return;
    if (event.kind === 'hook_started') this.#busy.add(event.hook_id);
    if (event.kind === 'hook_response') this.#busy.delete(event.hook_id);
    // A subagent's reply is not streamed, so its silence may be work.
    if (event.kind === 'task_started') this.#busy.add(event.task_id);
    if (event.kind === 'task_notification') this.#busy.delete(event.task_id);
    if (event.kind === 'stream_event' || event.kind === 'task_notification') this.#lastStepAt = nowMs;
    if ((event.kind !== 'assistant' && event.kind !== 'user') || event.isReplay) return;
    this.#lastStepAt = nowMs;
    for (const { type, id, tool_use_id } of Array.isArray(event.message.content) ? event.message.content : []) {
      if (type === 'tool_use') this.#busy.add(id);
      if (type === 'tool_result') this.#busy.delete(tool_use_id);
    }
  }

  /** A slow trial is usually stopped while it waits for a reply too, so only a silence of half the limit counts. */
  get wasWaitingOnApi(): boolean {
    return this.#busy.size === 0 && this.#deadline - (this.#lastStepAt ?? -Infinity) >= this.#limitMs / 2;
  }
}
