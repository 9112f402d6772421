import type { Stop } from '../model/scorecard.ts';
import type { Failure } from '../model/trial.ts';

const ERRORS_IN_A_ROW = 5;
/** These say something about one case, and nothing about whether the next will work. */
const OF_ONE_CASE: Failure['kind'][] = ['setup', 'not-loaded', 'timeout', 'not-run'];

/** Keeps a run's account, and says when it is pointless or too dear to start anything more. */
export class Brake {
  /** The first reason to stop is the one kept. */
  stop: Stop | null = null;
  knownCostUsd = 0;
  /** Something was paid for whose price is not known. */
  costUnknown = false;
  readonly #maxCostUsd: number | undefined;
  readonly #streaks = { trial: 0, judge: 0 };

  constructor(maxCostUsd: number | undefined) {
    this.#maxCostUsd = maxCostUsd;
  }

  halt(reason: Stop['reason'], message: string): void {
    this.stop ??= { reason, message };
  }

  pay(costUsd: number | null): void {
    this.knownCostUsd += costUsd ?? 0;
    this.costUnknown ||= costUsd === null;
  }

  /** Asked before each trial. */
  mayStart(): boolean {
    if (this.#maxCostUsd !== undefined && this.knownCostUsd >= this.#maxCostUsd) {
      this.halt('budget_exhausted', `The limit of $${this.#maxCostUsd} was reached.`);
    }
    return this.stop === null;
  }

  /** Told how each trial and each call of the judge ended, after its retries. */
  note(from: 'trial' | 'judge', failure: Failure | null): void {
    if (failure && OF_ONE_CASE.includes(failure.kind)) return;
    this.#streaks[from] = failure ? this.#streaks[from] + 1 : 0;
    if (!failure) return;
    const said = failure.message + (failure.request_id ? ` (request ${failure.request_id})` : '');
    if (failure.kind === 'usage-limit') this.halt('usage_limit', `A usage limit was reached: ${said}`);
    if (failure.kind === 'login') this.halt('login_failed', `The login failed: ${said}`);
    if (this.#streaks[from] >= ERRORS_IN_A_ROW) {
      this.halt(
        'repeated_errors',
        `${ERRORS_IN_A_ROW} ${from === 'trial' ? 'trials' : 'calls of the judge'} in a row failed. The last: ${said}`,
      );
    }
  }
}
