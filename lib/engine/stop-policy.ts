import type { Stop } from '../model/scorecard.ts';
import { describeFailure, type Failure } from '../model/trial.ts';

const ERRORS_IN_A_ROW = 5;
/** These say something about one case, and nothing about whether the next will work. */
const OF_ONE_CASE: Failure['kind'][] = ['setup', 'not-loaded', 'timeout', 'not-run'];
/** After these, the judge would fail as the trials did. */
const POINTLESS_TO_ASK: Stop['reason'][] = ['usage_limit', 'login_failed', 'manual_stop'];

/** Says when it is pointless to start anything more. */
export class StopPolicy {
  /** The first reason to stop is the one kept. */
  stop: Stop | null = null;
  readonly #streaks = { trial: 0, judge: 0 };
  readonly #judgeCalls = { all: 0, unfinished: 0 };
  #judgeUnusable = false;

  halt(reason: Stop['reason'], message: string): void {
    this.stop ??= { reason, message };
  }

  /** Trials that have been paid for are still graded after most stops. */
  get mayAsk(): boolean {
    return !this.#judgeUnusable && !(this.stop && POINTLESS_TO_ASK.includes(this.stop.reason));
  }

  /** Told how each trial and each call of the judge ended, after its retries. */
  note(from: 'trial' | 'judge', failure: Failure | null): void {
    if (failure && OF_ONE_CASE.includes(failure.kind)) return;
    this.#streaks[from] = failure ? this.#streaks[from] + 1 : 0;
    if (from === 'judge') this.#judgeCalls.all++;
    if (!failure) return;
    const said = describeFailure(failure);
    if (failure.kind === 'usage-limit') this.halt('usage_limit', `A usage limit was reached: ${said}`);
    if (failure.kind === 'login') this.halt('login_failed', `The login failed: ${said}`);
    // The judge refused or ran out of tokens, and each such reply is billed.
    if (from === 'judge' && failure.kind === 'judge') {
      const [unfinished, all] = [++this.#judgeCalls.unfinished, this.#judgeCalls.all];
      this.#judgeUnusable ||= unfinished >= ERRORS_IN_A_ROW && 2 * unfinished >= all;
      if (this.#judgeUnusable)
        this.halt('repeated_errors', `${unfinished} of ${all} calls of the judge gave no verdict. The last: ${said}`);
    }
    if (this.#streaks[from] < ERRORS_IN_A_ROW) return;
    const what = from === 'trial' ? 'trials' : 'calls of the judge';
    this.halt('repeated_errors', `${ERRORS_IN_A_ROW} ${what} in a row failed. The last: ${said}`);
  }
}
