import pLimit from 'p-limit';
import type { Price } from '../cache/estimates.ts';
import type { Spending } from '../model/manifest.ts';
import { sum } from '../stats/summary.ts';
import type { StopPolicy } from './stop-policy.ts';

/** A guess from list prices can be far too low, so several times as much is set aside until a cost has been seen. */
const GUESS_MARGIN = 5;

const EXTRA_USAGE =
  "Your subscription's limit was reached, and more would be billed as extra usage. Wait until it resets, or allow that with --max-cost-usd.";

export const NOTHING_SPENT: Spending = { known_cost_usd: 0, assumed_cost_usd: 0, cost_unknown: false };

/** The run whose account it is. */
export interface Payer {
  /** What the run had spent before. */
  opening?: Spending;
  onPay?(spending: Spending): void;
  /** By other runs under the same limit, none of which is at work while this one is. */
  spentElsewhereUsd?(): number;
  /** Whether this run or another has found the subscription on paid extra usage. */
  isOnExtraUsage?(): boolean;
}

/** Keeps a run's account, and stops the run when its limit leaves no room. */
export class Budget {
  spending: Spending;
  readonly #limitUsd: number;
  readonly #policy: StopPolicy;
  readonly #payer: Payer;
  readonly #inTurn = pLimit(1);
  readonly #held = new Set<Price>();
  #wake = (): void => {};

  constructor(limitUsd: number | undefined, policy: StopPolicy, payer: Payer = {}) {
    this.#limitUsd = limitUsd ?? Infinity;
    this.#policy = policy;
    this.#payer = payer;
    this.spending = payer.opening ?? NOTHING_SPENT;
  }

  /** Where the cost is not known, `assumedUsd` counts against the limit in its place. */
  pay(costUsd: number | null, assumedUsd: number, tokens?: number | null): void {
    const { known_cost_usd, assumed_cost_usd, cost_unknown, unpriced_tokens = 0 } = this.spending;
    const unpriced = unpriced_tokens + (costUsd === null ? (tokens ?? 0) : 0);
    this.spending = {
      known_cost_usd: known_cost_usd + (costUsd ?? 0),
      assumed_cost_usd: assumed_cost_usd + (costUsd === null ? assumedUsd : 0),
      cost_unknown: cost_unknown || costUsd === null,
      ...(unpriced > 0 ? { unpriced_tokens: unpriced } : {}),
    };
    this.#payer.onPay?.(this.spending);
  }

  get spentUsd(): number {
    return this.spending.known_cost_usd + this.spending.assumed_cost_usd + (this.#payer.spentElsewhereUsd?.() ?? 0);
  }

  /** A subscriber expects no bill. Only a limit says that the user accepts one. */
  get needsLimit(): boolean {
    return this.#limitUsd === Infinity && Boolean(this.#payer.isOnExtraUsage?.());
  }

  /** Whether anything is left to spend. If not, the run is stopped. */
  hasFunds(): boolean {
    if (this.needsLimit) this.#policy.halt('usage_limit', EXTRA_USAGE);
    if (this.spentUsd >= this.#limitUsd) this.exhausted('was reached');
    return this.spentUsd < this.#limitUsd && !this.needsLimit;
  }

  covers(usd: number): boolean {
    return usd <= this.#limitUsd - this.spentUsd;
  }

  /**
   * Waits until the expected cost of some work fits under the limit, beside that of all the work in flight, and gives
   * the function to call when it is done. Gives null, and stops the run, if it never will fit. The price is asked anew
   * whenever other work has ended.
   */
  async reserve(priceNow: () => Price): Promise<(() => void) | null> {
    if (this.#limitUsd === Infinity || priceNow().usd === 0) return () => {};
    const held = await this.#inTurn(() => this.#setAside(priceNow));
    if (!held) return null;
    return () => {
      this.#held.delete(held);
      this.#wake();
    };
  }

  exhausted(how: string): void {
    const { assumed_cost_usd: assumed } = this.spending;
    const counting = assumed > 0 ? `, counting $${assumed.toFixed(2)} for unknown costs` : '';
    this.#policy.halt('budget_exhausted', `The limit of $${this.#limitUsd} ${how}${counting}.`);
  }

  async #setAside(priceNow: () => Price): Promise<Price | null> {
    while (this.hasFunds()) {
      const { usd, basis } = priceNow();
      const price = { usd: basis === 'list-price' ? GUESS_MARGIN * usd : usd, basis };
      const alone = this.#held.size === 0;
      // A guess is no ground to stop: one piece of work, alone, shows what it really costs. But where other runs
      // have used the limit up, a dearer model would overstep it by a whole trial.
      const mayTry = alone && basis === 'list-price' && (!this.#payer.spentElsewhereUsd?.() || this.covers(usd));
      if (this.covers(price.usd + sum([...this.#held].map((each) => each.usd))) || mayTry) {
        this.#held.add(price);
        return price;
      }
      if (alone) break;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    this.exhausted('leaves no room for the next trial');
    return null;
  }
}
