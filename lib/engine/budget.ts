import pLimit from 'p-limit';
import type { Spending } from '../model/manifest.ts';
import type { Stop } from '../model/scorecard.ts';
import type { Failure } from '../model/trial.ts';
import type { Price } from '../plan/estimates.ts';

const ERRORS_IN_A_ROW = 5;
/** These say something about one case, and nothing about whether the next will work. */
const OF_ONE_CASE: Failure['kind'][] = ['setup', 'not-loaded', 'timeout', 'not-run'];
/** A guess from list prices can be far too low, so several times as much is set aside until a cost has been seen. */
const GUESS_MARGIN = 5;

/** Keeps a run's account, and says when it is pointless or too dear to start anything more. */
export class Brake {
  /** The first reason to stop is the one kept. */
  stop: Stop | null = null;
  /** The judge keeps refusing or running out of tokens, and each such reply is billed. */
  judgeUnusable = false;
  knownCostUsd = 0;
  /** Something was paid for whose price is not known. */
  costUnknown = false;
  /** What the limit counts for all that. */
  assumedCostUsd = 0;
  readonly #maxCostUsd: number | undefined;
  readonly #onPay: () => void;
  readonly #streaks = { trial: 0, judge: 0 };
  readonly #judgeCalls = { all: 0, unfinished: 0 };
  readonly #inTurn = pLimit(1);
  readonly #held = new Set<Price>();
  #wake = (): void => {};

  constructor(maxCostUsd: number | undefined, onPay: () => void = () => {}) {
    this.#maxCostUsd = maxCostUsd;
    this.#onPay = onPay;
  }

  halt(reason: Stop['reason'], message: string): void {
    this.stop ??= { reason, message };
  }

  /** Opens the account with what a resumed run's earlier sittings spent. */
  carryOver({ known_cost_usd, assumed_cost_usd, cost_unknown }: Spending): void {
    this.knownCostUsd += known_cost_usd;
    this.assumedCostUsd += assumed_cost_usd;
    this.costUnknown ||= cost_unknown;
  }

  /** Where the cost is not known, `assumedUsd` counts against the limit in its place. */
  pay(costUsd: number | null, assumedUsd: number): void {
    if (costUsd === null) this.assumedCostUsd += assumedUsd;
    else this.knownCostUsd += costUsd;
    this.costUnknown ||= costUsd === null;
    this.#onPay();
  }

  /** For work that has no estimate. */
  mayStart(): boolean {
    return this.hasFunds() && this.stop === null;
  }

  /** Whether anything is left to spend. If not, the run is stopped. */
  hasFunds(): boolean {
    if (this.#leftUsd() <= 0) this.#exhausted('was reached');
    return this.#leftUsd() > 0;
  }

  /** Whether this much more can be spent. */
  covers(usd: number): boolean {
    return usd <= this.#leftUsd();
  }

  /**
   * Waits until the expected cost of some work fits under the limit, beside that of all the work in flight, and gives
   * the function to call when it is done. Gives null, and stops the run, if it never will fit. The price is asked anew
   * whenever other work has ended.
   */
  async reserve(priceNow: () => Price): Promise<(() => void) | null> {
    if (this.#maxCostUsd === undefined || priceNow().usd === 0) return () => {};
    const held = await this.#inTurn(() => this.#setAside(priceNow));
    return (
      held &&
      (() => {
        this.#held.delete(held);
        this.#wake();
      })
    );
  }

  /** Told how each trial and each call of the judge ended, after its retries. */
  note(from: 'trial' | 'judge', failure: Failure | null): void {
    if (failure && OF_ONE_CASE.includes(failure.kind)) return;
    this.#streaks[from] = failure ? this.#streaks[from] + 1 : 0;
    if (from === 'judge') this.#judgeCalls.all++;
    if (!failure) return;
    const said = failure.message + (failure.request_id ? ` (request ${failure.request_id})` : '');
    if (failure.kind === 'usage-limit') this.halt('usage_limit', `A usage limit was reached: ${said}`);
    if (failure.kind === 'login') this.halt('login_failed', `The login failed: ${said}`);
    if (from === 'judge' && failure.kind === 'judge') {
      const { all } = this.#judgeCalls;
      const unfinished = ++this.#judgeCalls.unfinished;
      this.judgeUnusable ||= unfinished >= ERRORS_IN_A_ROW && 2 * unfinished >= all;
      if (this.judgeUnusable)
        this.halt('repeated_errors', `${unfinished} of ${all} calls of the judge gave no verdict. The last: ${said}`);
    }
    if (this.#streaks[from] >= ERRORS_IN_A_ROW) {
      this.halt(
        'repeated_errors',
        `${ERRORS_IN_A_ROW} ${from === 'trial' ? 'trials' : 'calls of the judge'} in a row failed. The last: ${said}`,
      );
    }
  }

  async #setAside(priceNow: () => Price): Promise<Price | null> {
    while (this.hasFunds()) {
      const { usd, basis } = priceNow();
      const price = { usd: basis === 'listed' ? GUESS_MARGIN * usd : usd, basis };
      const needed = [...this.#held].reduce((total, each) => total + each.usd, price.usd);
      const alone = this.#held.size === 0;
      // A guess is no ground to stop: one piece of work, alone, shows what it really costs.
      if (needed <= this.#leftUsd() || (alone && basis === 'listed')) {
        this.#held.add(price);
        return price;
      }
      if (alone) break;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    this.#exhausted('leaves no room for the next trial');
    return null;
  }

  #leftUsd(): number {
    return (this.#maxCostUsd ?? Infinity) - this.knownCostUsd - this.assumedCostUsd;
  }

  #exhausted(how: string): void {
    const assumed = this.assumedCostUsd > 0 ? `, counting $${this.assumedCostUsd.toFixed(2)} for unknown costs` : '';
    this.halt('budget_exhausted', `The limit of $${this.#maxCostUsd} ${how}${assumed}.`);
  }
}
