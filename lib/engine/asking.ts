import { assumedUsd } from '../cache/estimates.ts';
import type { Connection } from '../hosts/host.ts';
import { type Ask, estimatedInputTokens, type ModelReply, type Question } from '../llm/ask.ts';
import { priceOf } from '../llm/prices.ts';
import { inCacheOrder } from '../llm/prompt-cache.ts';
import { failure } from '../model/trial.ts';
import { sum } from '../stats/summary.ts';
import type { Budget } from './budget.ts';
import type { StopPolicy } from './stop-policy.ts';
import { Throttle } from './throttle.ts';

const SHORT_REPLY_TOKENS = 300;

/** Gives a way to ask a model within a run's limits, and on its account. A request too large to pay for is not sent. */
export function askOnAccount(
  connection: Connection,
  budget: Budget,
  policy: StopPolicy,
  free: boolean,
  atOnce: number,
): Ask {
  const throttle = new Throttle(atOnce);
  /** Each call that has been sent, with what it is expected to cost. */
  const inFlight = new Map<Promise<ModelReply>, number>();
  const send = async (question: Question, expectedUsd: number): Promise<ModelReply> => {
    const given = await connection.ask(question, () => throttle.slowDown());
    const reply = free ? { ...given, costUsd: 0 } : given;
    budget.pay(reply.costUsd, Math.max(expectedUsd, assumedUsd()), reply.tokens);
    policy.note('judge', reply.failure);
    if (!reply.failure) throttle.succeeded();
    return reply;
  };
  return inCacheOrder((question) =>
    throttle.run(async () => {
      const usage = { input_tokens: estimatedInputTokens(question), output_tokens: SHORT_REPLY_TOKENS };
      const usd = free ? 0 : (priceOf(question.model, usage) ?? assumedUsd(usage));
      while (inFlight.size > 0 && !budget.covers(usd + sum([...inFlight.values()])))
        await Promise.race(inFlight.keys());
      const affordable = free || (budget.hasFunds() && budget.covers(usd));
      if (!affordable) budget.exhausted(`leaves no room for a call of the judge, at about $${usd.toFixed(2)}`);
      if (!affordable || !policy.mayAsk)
        return { value: undefined, failure: failure('not-run', 'The run had stopped.'), costUsd: 0 };
      const call: Promise<ModelReply> = send(question, usd).finally(() => inFlight.delete(call));
      inFlight.set(call, usd);
      return call;
    }),
  );
}
