import type * as z from 'zod';
import type { Failure } from '../model/trial.ts';

export type MessagePart =
  | { type: 'text'; text: string }
  | {
      type: 'image';
      source: { type: 'base64'; media_type: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'; data: string };
    };

/** One request to a model with no tools, whose reply must fit a schema. */
export interface Question {
  model: string;
  /** The flag that chose the model, if it is not the judge. */
  modelFlag?: string;
  system: string;
  /** The part of the message that many questions share. It comes first, so that the API's prompt cache applies. */
  shared: string;
  parts: MessagePart[];
  /** Other questions differ from this one only in the last part, so the parts before it are worth caching too. */
  sharesParts?: boolean;
  schema: z.ZodType;
  timeoutMs: number;
  /** Called as the reply begins, by a host that can tell. */
  onBegin?: () => void;
}

export interface ModelReply {
  /** Not yet checked against the schema; undefined if the reply was not JSON. */
  value: unknown;
  /** The request failed, even after retries. */
  failure: Failure | null;
  costUsd: number | null;
  /** Given by a host that knows no price. */
  tokens?: number;
}

export type Ask = (question: Question) => Promise<ModelReply>;

export interface AskContext {
  /** Gives a new throw-away folder. */
  newFolder(): string;
  signal?: AbortSignal;
  onRateLimit?: () => void;
}

/**
 * The model refused, or ran out of tokens. Such a reply is billed and the same request would end alike, so its kind is
 * one that nothing retries.
 */
export function unfinishedReply(
  { model, modelFlag = '--judge-model' }: Question,
  stop: { reason: 'refusal' | 'max_tokens'; category?: string | null; requestId: string | null },
): Failure {
  const what =
    stop.reason === 'refusal'
      ? `refused the request (refusal${stop.category ? `: ${stop.category}` : ''})`
      : 'ran out of tokens before it finished its reply (max_tokens)';
  const message = `${model} ${what}. Try another model with ${modelFlag}.`;
  return { kind: 'judge', message, from_api: true, request_id: stop.requestId };
}

/** Code and data take about three bytes to a token, and prose four. The API scales a picture down to a bounded cost. */
const BYTES_PER_TOKEN = 3;
const TOKENS_PER_PICTURE = 3000;

export function estimatedInputTokens({ system, shared, parts }: Question): number {
  const texts = [system, shared, ...parts.flatMap((part) => (part.type === 'text' ? part.text : []))];
  const pictures = parts.filter(({ type }) => type === 'image').length;
  return Math.ceil(Buffer.byteLength(texts.join('')) / BYTES_PER_TOKEN) + pictures * TOKENS_PER_PICTURE;
}
