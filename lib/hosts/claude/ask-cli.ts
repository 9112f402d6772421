import * as z from 'zod';
import { type AskContext, type ModelReply, type Question, unfinishedReply } from '../../llm/ask.ts';
import { toolCalls } from '../../model/transcript.ts';
import type { Failure } from '../../model/trial.ts';
import { removeTree } from '../../system/files.ts';
import { markedContent } from './cache-marks.ts';
import type { Claude } from './environment.ts';
import type { Observer } from './observer.ts';
import { costOf, failureOf } from './outcome.ts';
import { runSession } from './session.ts';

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

export async function askThroughCli(claude: Claude, question: Question, context: AskContext): Promise<ModelReply> {
  // Claude Code refuses a schema that names draft 2020-12.
  const { $schema: _draft, ...schema } = z.toJSONSchema(question.schema);
  const folder = context.newFolder();
  try {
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
    });
    const { observer } = session;
    const { result } = observer;
    const unusable = result?.subtype === 'error_max_structured_output_retries';
    return {
      // Claude Code rejects a reply for its letter case alone, which the caller may well accept.
      value: unusable ? toolCalls(observer.transcript).at(-1)?.input : result?.structured_output,
      failure: unusable ? null : (unfinishedIn(observer, question) ?? failureOf(session, question.model)),
      costUsd: costOf(session),
    };
  } finally {
    removeTree(folder);
  }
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
