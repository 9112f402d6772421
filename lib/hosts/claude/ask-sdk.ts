import { setTimeout as sleep } from 'node:timers/promises';
import Anthropic, { APIConnectionTimeoutError, APIError } from '@anthropic-ai/sdk';
import { zodOutputFormat } from '@anthropic-ai/sdk/helpers/zod';
import { type AskContext, type ModelReply, type Question, unfinishedReply } from '../../llm/ask.ts';
import { family, priceOf } from '../../llm/prices.ts';
import { markedContent } from '../../llm/prompt-cache.ts';
import { messageOf } from '../../model/problem.ts';
import { type Failure, failure } from '../../model/trial.ts';
import { tryParseJson } from '../../system/attempt.ts';
import { excerpt } from '../../system/text.ts';
import { type Credentials, maxRetries } from './credentials.ts';
import { SPEND_CAP } from './outcome.ts';

/** Thinking counts towards it. Every current model allows this many. */
const MAX_TOKENS = 32_000;
/** A 429 that asks for a longer wait is a usage limit. */
const LONGEST_WAIT_S = 60;

/** The SDK's own is a newer one, which a gateway that was set up for Claude Code need not know. */
const API_VERSION = '2023-06-01';

interface SdkOptions {
  effort: string | null;
  /** Whether Claude Code will be asked if this route is turned away, so that a failed connection is not tried again. */
  mayGiveWay: boolean;
}

/** `turnedAway` is set where the cause may lie in this route: a gateway's rules, or a certificate that Node lacks. */
type SdkReply = ModelReply & { turnedAway?: boolean };

export async function askThroughSdk(
  credentials: Credentials,
  question: Question,
  { effort, mayGiveWay }: SdkOptions,
  context: AskContext,
): Promise<SdkReply> {
  const { ANTHROPIC_API_KEY: key, ANTHROPIC_AUTH_TOKEN: token, ANTHROPIC_BASE_URL: url } = credentials.env;
  const client = new Anthropic({
    apiKey: key,
    // The SDK would send the key as a bearer token, and takes only one credential. These are Claude Code's headers.
    defaultHeaders: {
      'x-api-key': key,
      authorization: token ? `Bearer ${token}` : null,
      'anthropic-version': API_VERSION,
    },
    baseURL: url ?? 'https://api.anthropic.com',
    timeout: Math.ceil(question.timeoutMs),
    maxRetries: 0,
  });
  // The API may have charged for a reply that broke off, or that we stopped waiting for.
  let mayBeBilled = false;
  for (let attempt = 0; ; attempt++) {
    // The SDK's own limit ends with the reply's headers.
    const deadline = AbortSignal.timeout(Math.ceil(question.timeoutMs));
    const signal = AbortSignal.any([deadline, ...(context.signal ? [context.signal] : [])]);
    let hasBegun = false;
    const onBegin = (): void => {
      hasBegun = true;
      question.onBegin?.();
    };
    try {
      const reply = await send(client, { ...question, onBegin }, effort, signal);
      return mayBeBilled ? { ...reply, costUsd: null } : reply;
    } catch (error) {
      if (context.signal?.aborted)
        return { value: undefined, failure: failure('not-run', 'The run was interrupted.'), costUsd: null };
      const { found, waitS, ...cause } = classify(deadline.aborted ? new APIConnectionTimeoutError() : error, attempt);
      const turnedAway = cause.turnedAway && !hasBegun;
      mayBeBilled ||= hasBegun || found.kind === 'timeout';
      if (found.kind === 'rate-limit') context.onRateLimit?.();
      if (waitS === null || attempt >= maxRetries(credentials) || (turnedAway && mayGiveWay))
        return { value: undefined, failure: found, costUsd: mayBeBilled ? null : 0, turnedAway };
      await sleep(waitS * 1000, undefined, { signal: context.signal }).catch(() => {});
    }
  }
}

/** Both routes share stored verdicts, so the model thinks as it would under Claude Code. */
function thinkingFor(model: string, effort: string | null): Anthropic.ThinkingConfigParam | undefined {
  if (family(model)?.endsWith('-4-5')) return { type: 'enabled', budget_tokens: MAX_TOKENS / 2 };
  return effort ? { type: 'adaptive' } : undefined;
}

async function send(
  client: Anthropic,
  question: Question,
  effort: string | null,
  signal: AbortSignal,
): Promise<SdkReply> {
  const { type, schema } = zodOutputFormat(question.schema);
  // Node waits only five minutes for headers, which an unstreamed reply sends at its end.
  const stream = client.messages.stream(
    {
      // A suffix such as `[1m]` is Claude Code's own notation.
      model: question.model.replace(/\[\w+\]$/, ''),
      thinking: thinkingFor(question.model, effort),
      max_tokens: MAX_TOKENS,
      system: question.system,
      messages: [{ role: 'user', content: markedContent(question) }],
      output_config: { format: { type, schema }, effort: (effort ?? undefined) as Anthropic.OutputConfig['effort'] },
    },
    { signal },
  );
  const message = await stream.once('streamEvent', () => question.onBegin?.()).finalMessage();
  const text = message.content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  const costUsd = priceOf(question.model, message.usage);
  const [{ stop_reason: reason, stop_details: details }, requestId] = [message, stream.request_id ?? null];
  if (reason === 'refusal' || reason === 'max_tokens') {
    const stopped = unfinishedReply(question, { reason, category: details?.category, requestId });
    return { value: undefined, failure: stopped, costUsd };
  }
  if (reason === 'model_context_window_exceeded')
    return { value: undefined, failure: failure('api', "The request filled the model's context window."), costUsd };
  // The route is sound, and the caller asks again as for any reply that does not fit.
  if (reason === 'schema_enforcement_failed') return { value: undefined, failure: null, costUsd };
  const value = tryParseJson(text);
  // The API holds a reply to its schema, so where it is no JSON, something on the way has dropped that.
  return { value, failure: null, costUsd, ...(value === undefined && { turnedAway: true }) };
}

/** `waitS` is null where sending it again is pointless. */
function classify(error: unknown, attempt: number): { found: Failure; waitS: number | null; turnedAway?: boolean } {
  if (error instanceof APIConnectionTimeoutError)
    return { found: failure('timeout', 'The request timed out.'), waitS: null };
  const api = error instanceof APIError ? error : undefined;
  const status = api?.status ?? 0;
  const askedS = Number(api?.headers?.get('retry-after')) || 0;
  const message = excerpt(messageOf(error), 400);
  const as = (kind: Failure['kind'], retry: boolean) => ({
    found: { kind, message, from_api: true, request_id: api?.requestID ?? null },
    turnedAway:
      kind === 'login' || (kind === 'api' && (status === 0 || !retry) && !/prompt is too long/i.test(message)),
    waitS: retry ? Math.min(LONGEST_WAIT_S, Math.max(askedS, 0.5 * 2 ** attempt)) : null,
  });
  if (status === 401) return as('login', false);
  if (status === 402 || (status === 400 && /credit balance|usage limit/i.test(message)))
    return as('usage-limit', false);
  if (status !== 429) return as('api', status === 0 || status === 408 || status >= 500);
  const lasting =
    askedS > LONGEST_WAIT_S || api?.headers?.get('x-should-retry') === 'false' || SPEND_CAP.test(messageOf(error));
  return lasting ? as('usage-limit', false) : as('rate-limit', true);
}
