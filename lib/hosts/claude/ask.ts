import * as z from 'zod';
import { type AskContext, type ModelReply, type Question, unfinishedReply } from '../../llm/ask.ts';
import { markedContent } from '../../llm/prompt-cache.ts';
import { toolCalls } from '../../model/transcript.ts';
import type { Failure } from '../../model/trial.ts';
import { removeTree } from '../../system/files.ts';
import type { Credentials } from './credentials.ts';
import type { Claude } from './environment.ts';
import type { Observer } from './observer.ts';
import { costOf, failureOf } from './outcome.ts';
import { runSession } from './session.ts';

/** The variables that the SDK's route honours, or that change nothing in a question. Any other needs Claude Code. */
const PLAIN =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL|\w*MODEL\w*)|CLAUDE_CODE_(MAX_RETRIES|ATTRIBUTION_HEADER|OAUTH_TOKEN|CERT_STORE)|API_TIMEOUT_MS|NO_PROXY|NODE_EXTRA_CA_CERTS)$/i;

export function suitsSdk({ env, settings, needs, fromLogin }: Credentials): boolean {
  const isPlain = Object.keys(env).every((name) => PLAIN.test(name)) && !settings.modelOverrides;
  return Boolean(env.ANTHROPIC_API_KEY) && needs === 'none' && !fromLogin && isPlain;
}

/**
 * Puts one run's questions to a model. With an API key the SDK is tried first, since it is the cheaper. If it is turned
 * away before it has ever had an answer, Claude Code is asked, and once that has worked it takes every question.
 */
export class Asker {
  #working: 'sdk' | 'cli' | null = null;

  /** `effort` is what Claude Code would ask of this model. */
  async ask(claude: Claude, question: Question, effort: string | null, context: AskContext): Promise<ModelReply> {
    if (this.#working === 'cli' || !suitsSdk(claude.credentials)) return askThroughCli(claude, question, context);
    const { askThroughSdk } = await import('./ask-sdk.ts');
    const mayGiveWay = this.#working === null;
    const { turnedAway, ...reply } = await askThroughSdk(claude.credentials, question, { effort, mayGiveWay }, context);
    if (reply.value !== undefined) this.#working ??= 'sdk';
    if (!turnedAway || this.#working === 'sdk') return reply;
    const second = await askThroughCli(claude, question, context);
    if (second.value !== undefined) this.#working ??= 'cli';
    const costUsd = reply.costUsd === null || second.costUsd === null ? null : reply.costUsd + second.costUsd;
    return { ...second, costUsd };
  }
}

const ENV = {
  // Otherwise an `@path` in a trial's text would pull that file into the request.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
  // Otherwise a refused request is paid for again, and then answered by a model that nobody chose.
  CLAUDE_CODE_DISABLE_REFUSAL_RETRY: '1',
  CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK: '1',
  MAX_STRUCTURED_OUTPUT_RETRIES: '2',
  // Claude Code's own marks would cache all of each question, on a subscription for an hour. Ours are still sent.
  DISABLE_PROMPT_CACHING: '1',
};

async function askThroughCli(claude: Claude, question: Question, context: AskContext): Promise<ModelReply> {
  // Claude Code refuses a schema that names draft 2020-12.
  const { $schema: _draft, ...schema } = z.toJSONSchema(question.schema);
  const folder = context.newFolder();
  const session = await runSession(claude, {
    cwd: folder,
    folder,
    model: question.model,
    prompt: markedContent(question),
    tools: [],
    flags: { systemPrompt: question.system },
    schema,
    env: ENV,
    timeoutMs: question.timeoutMs,
    signal: context.signal,
    onPiece: question.onBegin,
    onRateLimit: context.onRateLimit,
  }).finally(() => removeTree(folder));
  const { observer } = session;
  const { result } = observer;
  const unusable = result?.subtype === 'error_max_structured_output_retries';
  return {
    // Claude Code rejects a reply for its letter case alone, which the caller may well accept.
    value: unusable ? toolCalls(observer.transcript).at(-1)?.input : result?.structured_output,
    failure: unusable ? null : (unfinishedIn(observer, question) ?? failureOf(session, question.model)),
    costUsd: costOf(session),
  };
}

function unfinishedIn({ result, apiErrors }: Observer, question: Question): Failure | null {
  const last = apiErrors.at(-1);
  const requestId = last?.requestId ?? null;
  if (result?.stop_reason === 'refusal')
    return unfinishedReply(question, { reason: 'refusal', category: last?.refusalCategory, requestId });
  return result?.is_error && last?.error === 'max_output_tokens'
    ? unfinishedReply(question, { reason: 'max_tokens', requestId })
    : null;
}
