import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Progress, Spending } from '../model/manifest.ts';
import { HEARTBEAT_MS, type RunFolder } from '../store/store.ts';
import type { RunEvent } from './task.ts';

const PROGRESS_EVERY_MS = 500;

/**
 * One process's hold on a run. It keeps a file current, by which others follow the run and see that it is live, and
 * from which a later process takes over the account.
 */
export class RunLease {
  readonly progress: Progress;
  /** What was spent under earlier leases. One that was killed never learnt what its last trials cost. */
  readonly carried: Spending;
  readonly run: RunFolder;
  readonly #number: number;
  #start = Date.now();
  readonly #earlierMs: number;
  readonly #heartbeat: NodeJS.Timeout;
  #timer: NodeJS.Timeout | undefined;

  /** Refuses a run that another process is working on. */
  constructor(run: RunFolder, free: boolean) {
    const number = run.leases() + 1;
    const last = run.progress();
    const lost = number > 1 && !last?.finished && !free;
    this.carried = {
      known_cost_usd: last?.known_cost_usd ?? 0,
      assumed_cost_usd: last?.assumed_cost_usd ?? 0,
      unpriced_tokens: last?.unpriced_tokens,
      cost_unknown: lost || (last?.cost_unknown ?? false),
    };
    this.#earlierMs = last?.elapsed_ms ?? 0;
    this.progress = {
      pid: process.pid,
      host: hostname(),
      updated_at: new Date().toISOString(),
      elapsed_ms: this.#earlierMs,
      finished: false,
      total: 0,
      done: 0,
      errors: 0,
      reused: 0,
      running: [],
      ...this.carried,
    };
    if (run.isLive() || !run.claimLease(number, this.progress)) run.refuseLive();
    this.run = run;
    this.#number = number;
    this.#heartbeat = setInterval(() => this.#write(), HEARTBEAT_MS).unref();
  }

  /** A prune that began before this lease was taken has not seen it, so the pool is left alone until that has ended. */
  async poolIsFree(signal?: AbortSignal): Promise<void> {
    while (this.run.store().isBeingPruned()) await sleep(200, undefined, { signal });
  }

  /** Earlier leases included. */
  elapsedMs(): number {
    return this.#earlierMs + Date.now() - this.#start;
  }

  /** Time in which another model's run had its turn is not this one's. */
  waited(ms: number): void {
    this.#start += ms;
  }

  see(event: RunEvent): void {
    const { progress } = this;
    if (event.type === 'queued') progress.total += event.trials;
    if (event.type === 'started') progress.running.push(event.label);
    if (event.type === 'finished') {
      progress.running = progress.running.filter((label) => label !== event.label);
      progress.done++;
      progress.errors += event.graded.failure ? 1 : 0;
      progress.reused += event.graded.reused ? 1 : 0;
    }
    this.#timer ??= setTimeout(() => this.#write(), PROGRESS_EVERY_MS);
  }

  /** Written at once, so that a kill loses no payment. */
  account(spending: Spending): void {
    Object.assign(this.progress, spending);
    this.#write();
  }

  release(): void {
    clearInterval(this.#heartbeat);
    this.progress.finished = true;
    this.#write();
  }

  #write(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    Object.assign(this.progress, { updated_at: new Date().toISOString(), elapsed_ms: this.elapsedMs() });
    try {
      this.run.writeLease(this.#number, this.progress);
    } catch {
      // If the disk is full, storing the next trial will say so, and a later process takes the cost as unknown.
    }
  }
}
