import { hostname } from 'node:os';
import type { Progress } from '../model/manifest.ts';
import type { RunEvent } from '../run/runner.ts';
import type { RunFolder } from '../store/store.ts';

const PROGRESS_EVERY_MS = 500;

/** Keeps a run's `progress.json` current, so that another process can follow it. */
export class ProgressFile {
  readonly progress: Progress = {
    pid: process.pid,
    host: hostname(),
    finished: false,
    total: 0,
    done: 0,
    errors: 0,
    reused: 0,
    known_cost_usd: 0,
    running: [],
  };
  readonly #run: RunFolder;
  #timer: NodeJS.Timeout | undefined;

  constructor(run: RunFolder) {
    this.#run = run;
    this.#write();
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
      progress.known_cost_usd = event.knownCostUsd;
    }
    this.#timer ??= setTimeout(() => this.#write(), PROGRESS_EVERY_MS);
  }

  finish(): void {
    this.progress.finished = true;
    this.#write();
  }

  #write(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      this.#run.write('progress.json', this.progress);
    } catch {
      // Progress is a courtesy. If the disk is full, storing the next trial will say so.
    }
  }
}
