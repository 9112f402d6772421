import { family } from '../../llm/prices.ts';
import { type Failure, failure, outage } from '../../model/trial.ts';
import { sum } from '../../stats/summary.ts';
import { excerpt } from '../../system/text.ts';
import { crashed, timedOut } from '../endings.ts';
import type { ResultEvent } from './events.ts';
import type { ApiError } from './observer.ts';
import type { Session } from './session.ts';

/** The API's code for a monthly spend cap, a 429 that no retry gets past, and its words, which are all that older releases pass on. */
export const SPEND_CAP = /enforced_spend_limit_reached|reached your API usage limits/;

/** Why a session may not become a score, or null if it may. Only Claude Code's own events count, never the model's words. */
export function failureOf({ observer, exit, fault, timeoutMs, waits }: Session, model: string): Failure | null {
  const { result } = observer;
  if (fault) return fault;
  if (exit.cause === 'aborted') return failure('not-run', 'The run was interrupted.');
  if (exit.cause === 'timeout') return timedOut(timeoutMs, waits.wasWaitingOnApi);
  if (exit.cause === 'unstarted')
    return outage(failure('crash', `Claude Code did not start: ${excerpt(exit.stderr, 300)}`));

  // A subagent's outage counts too, though the main thread carries on without its work.
  const apiError = observer.apiErrors.findLast((each) => each.inSubagent || result?.is_error);
  if (apiError) return apiFailure(apiError);
  if (result?.terminal_reason === 'api_error')
    return { ...failure('api', result.result ?? 'The model API failed.'), from_api: true, outage: true };
  if (!result || (result.is_error ? !hitTurnCap(result) : exit.code !== 0)) {
    const said = excerpt([exit.stderr.slice(-600), ...(result?.errors ?? []), result?.subtype ?? ''].join(' '), 400);
    return crashed(`Claude Code ended with exit code ${exit.code} and no usable result`, said, observer.transcript);
  }
  const other = [...observer.models].find((each) => family(each) && family(model) && family(each) !== family(model));
  if (observer.fellBack || other)
    return outage(failure('model-changed', `${other ?? 'Another model'} answered in place of ${model}.`));
  return null;
}

export function hitTurnCap(result: ResultEvent | undefined): boolean {
  return result?.subtype === 'error_max_turns';
}

function apiFailure({ message, error, cause, status, requestId, retriesSpent }: ApiError): Failure {
  if (cause === 'no_credential')
    return failure('login', `${message} Run \`claude auth login\`, or set ANTHROPIC_API_KEY.`);
  const kind = ((): Failure['kind'] => {
    if (error === 'authentication_failed') return 'login';
    if (error === 'billing_error' || cause === 'usage_limit_reached' || SPEND_CAP.test(`${cause} ${message}`))
      return 'usage-limit';
    // Older releases give the class and no status.
    if (status === 429 || (status === undefined && error === 'rate_limit'))
      return retriesSpent ? 'rate-limit' : 'usage-limit';
    return 'api';
  })();
  const found = { kind, message: excerpt(message, 500), from_api: true, request_id: requestId };
  // A refusal, or a prompt or reply that grew too long, follows from what the trial did.
  const isOwnDoing = error === 'invalid_request' || error === 'max_output_tokens';
  return kind === 'rate-limit' || (kind === 'api' && !isOwnDoing) ? outage(found) : found;
}

/** Null where Claude Code gave no figure, or priced a model that it does not know. */
export function costOf({ observer: { result }, exit }: Session): number | null {
  if (exit.cause === 'unstarted') return 0;
  if (Object.values(result?.modelUsage ?? {}).some((usage) => usage.costBasis === 'unknown')) return null;
  return result?.total_cost_usd ?? null;
}

export function tokensOf({ observer: { result } }: Session): number | null {
  if (!result) return null;
  const counts = Object.values(result.modelUsage).flatMap((usage) => [
    usage.inputTokens ?? 0,
    usage.outputTokens ?? 0,
    usage.cacheReadInputTokens ?? 0,
    usage.cacheCreationInputTokens ?? 0,
  ]);
  return sum(counts);
}
