import { setTimeout as sleep } from 'node:timers/promises';
import Anthropic, { APIConnectionTimeoutError, APIError } from '@anthropic-ai/sdk';
import { zodOutputFormat } from '@anthropic-ai/sdk/helpers/zod';
import { type AskContext, type ModelReply, type Question, unfinishedReply } from '../../llm/ask.ts';
import { priceOf } from '../../llm/prices.ts';
import { messageOf } from '../../model/problem.ts';
import { type Failure, failure } from '../../model/trial.ts';
import { excerpt } from '../../system/text.ts';
import { type Credentials, maxRetries } from './credentials.ts';

/** Thinking counts towards it. Every current model allows this many. */
const MAX_TOKENS = 32_000;
/** A 429 that asks for a longer wait is a usage limit. */
const LONGEST_WAIT_S = 60;

export async function askThroughSdk(
  credentials: Credentials,
  question: Question,
  context: AskContext,
): Promise<ModelReply> {
  const { env } = credentials;
  const client = new Anthropic({
    apiKey: env.ANTHROPIC_API_KEY,
    authToken: env.ANTHROPIC_AUTH_TOKEN ?? null,
    baseURL: env.ANTHROPIC_BASE_URL ?? 'https://api.anthropic.com',
    timeout: Math.ceil(question.timeoutMs),
    maxRetries: 0,
  });
  for (let attempt = 0; ; attempt++) {
    try {
      return await send(client, question, context.signal);
    } catch (error) {
      if (context.signal?.aborted)
        return { value: undefined, failure: failure('not-run', 'The run was interrupted.'), costUsd: null };
      const { found, waitS } = classify(error, attempt);
      if (found.kind === 'rate-limit') context.onRateLimit?.();
      // The API may have charged for a request that we stopped waiting for.
      const costUsd = found.kind === 'timeout' ? null : 0;
      if (waitS === null || attempt >= maxRetries(credentials)) return { value: undefined, failure: found, costUsd };
      await sleep(waitS * 1000, undefined, { signal: context.signal }).catch(() => {});
    }
  }
}

async function send(client: Anthropic, question: Question, signal: AbortSignal | undefined): Promise<ModelReply> {
  const { type, schema } = zodOutputFormat(question.schema);
  const shared = { type: 'text', text: question.shared, cache_control: { type: 'ephemeral' } } as const;
  const message = await client.messages.create(
    {
      model: question.model,
      max_tokens: MAX_TOKENS,
      system: question.system,
      messages: [{ role: 'user', content: [shared, ...question.parts] }],
      output_config: { format: { type, schema } },
    },
    { signal },
  );
  const text = message.content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  const costUsd = priceOf(question.model, message.usage);
  const { stop_reason: reason, stop_details: details, _request_id: requestId = null } = message;
  if (reason === 'refusal' || reason === 'max_tokens') {
    const stopped = unfinishedReply(question.model, { reason, category: details?.category, requestId });
    return { value: undefined, failure: stopped, costUsd };
  }
  if (reason === 'model_context_window_exceeded')
    return { value: undefined, failure: failure('api', "The request filled the model's context window."), costUsd };
  try {
    return { value: JSON.parse(text), failure: null, costUsd };
  } catch {
    return { value: undefined, failure: null, costUsd };
  }
}

/** `waitS` is null where sending it again is pointless. */
function classify(error: unknown, attempt: number): { found: Failure; waitS: number | null } {
  if (error instanceof APIConnectionTimeoutError)
    return { found: failure('timeout', 'The request timed out.'), waitS: null };
  const api = error instanceof APIError ? error : undefined;
  const status = api?.status ?? 0;
  const askedS = Number(api?.headers?.get('retry-after')) || 0;
  const message = excerpt(messageOf(error), 400);
  const as = (kind: Failure['kind'], retry: boolean) => ({
    found: { kind, message, from_api: true, request_id: api?.requestID ?? null },
    waitS: retry ? Math.min(LONGEST_WAIT_S, Math.max(askedS, 0.5 * 2 ** attempt)) : null,
  });
  if (status === 401) return as('login', false);
  if (status === 402 || (status === 400 && /credit balance|usage limit/i.test(message)))
    return as('usage-limit', false);
  if (status !== 429) return as('api', status === 0 || status === 408 || status >= 500);
  const lasting = askedS > LONGEST_WAIT_S || api?.headers?.get('x-should-retry') === 'false';
  return lasting ? as('usage-limit', false) : as('rate-limit', true);
}
