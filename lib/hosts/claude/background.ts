import type { StreamEvent } from './events.ts';

/** Claude Code wakes the model just after a task or a hook has ended, and does not say beforehand whether it will. */
const WAKING_MS = 1000;
/** Of the time that is left. A server never ends, and must not run its trial into the limit. */
const SHARE_WAITED = 1 / 4;

export interface Sequel {
  /** Sends the user's next message, and says whether there was one. */
  goOn(): boolean;
  end(): void;
}

/** Finds the moment at which a message is answered. A result is not it: a subagent, a hook or a command may wake the model again. */
export class Background {
  readonly #deadline: number;
  readonly #sequel: Sequel;
  readonly #hooks = new Set<string | undefined>();
  #tasks = 0;
  #hasResult = false;
  /** Claude Code counts a subagent as work in progress, but not a hook or a command. */
  #isIdle = true;
  #hasEnded = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(limitMs: number, sequel: Sequel) {
    this.#deadline = performance.now() + limitMs;
    this.#sequel = sequel;
  }

  /** Whether Claude Code would stay alive for something, once its input is closed. */
  get hasTasks(): boolean {
    return this.#tasks > 0;
  }

  see(event: StreamEvent): void {
    if (this.#hasEnded) return;
    const wasWaiting = this.#hasResult && this.#isIdle;
    if (event.kind === 'init' || event.kind === 'result') this.#hasResult = event.kind === 'result';
    else if (event.kind === 'session_state_changed') this.#isIdle = event.state === 'idle';
    else if (event.kind === 'background_tasks_changed') this.#tasks = event.tasks.length;
    else if (event.kind === 'hook_started') this.#hooks.add(event.hook_id);
    else if (event.kind === 'hook_response') this.#hooks.delete(event.hook_id);
    else return;
    this.stopWaiting();
    if (!this.#hasResult || !this.#isIdle) return;
    if (this.#hooks.size > 0) this.#after(this.#patienceMs(), () => this.#answered());
    else if (wasWaiting) this.#after(WAKING_MS, () => this.#answered());
    else this.#answered();
  }

  end(): void {
    this.stopWaiting();
    this.#hasEnded = true;
    this.#sequel.end();
  }

  stopWaiting(): void {
    clearTimeout(this.#timer);
  }

  /** A user goes on talking while a command runs, so only the end waits for one. */
  #answered(): void {
    this.#hooks.clear();
    if (this.#sequel.goOn()) this.#hasResult = false;
    else if (this.hasTasks) this.#after(this.#patienceMs(), () => this.end());
    else this.end();
  }

  #patienceMs(): number {
    return Math.min((this.#deadline - performance.now()) * SHARE_WAITED, 2 ** 31 - 1);
  }

  #after(ms: number, act: () => void): void {
    this.#timer = setTimeout(act, ms);
  }
}
