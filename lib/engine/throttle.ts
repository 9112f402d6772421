import pLimit, { type LimitFunction } from 'p-limit';

const QUIET_MS = 2000;

/** A concurrency limit that halves on a rate limit, and grows back by one with each success. */
export class Throttle {
  readonly #limit: LimitFunction;
  readonly #most: number;
  #slowedAt = -Infinity;

  constructor(most: number) {
    this.#limit = pLimit(most);
    this.#most = most;
  }

  get concurrency(): number {
    return this.#limit.concurrency;
  }

  /** More is running than a rate limit has left room for. */
  get isOverLimit(): boolean {
    return this.#limit.activeCount > this.concurrency;
  }

  run<T>(work: () => Promise<T>): Promise<T> {
    return this.#limit(work);
  }

  /** Requests in flight together are refused together, and count as one signal. */
  slowDown(nowMs: number = Date.now()): void {
    if (nowMs - this.#slowedAt < QUIET_MS) return;
    this.#slowedAt = nowMs;
    this.#limit.concurrency = Math.max(1, this.concurrency >> 1);
  }

  succeeded(nowMs: number = Date.now()): void {
    if (nowMs - this.#slowedAt >= QUIET_MS) this.#limit.concurrency = Math.min(this.#most, this.concurrency + 1);
  }
}
