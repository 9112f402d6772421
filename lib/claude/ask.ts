import type * as z from 'zod';
import type { Failure } from '../model/trial.ts';

export type Part =
  | { type: 'text'; text: string }
  | {
      type: 'image';
      source: { type: 'base64'; media_type: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'; data: string };
    };

/** One request to a model with no tools, whose reply must fit a schema. */
export interface Question {
  model: string;
  system: string;
  /** The part of the message that many questions share. It comes first, so that the API's prompt cache applies. */
  shared: string;
  parts: Part[];
  schema: z.ZodType;
  timeoutMs: number;
}

export interface Answer {
  /** Not yet checked against the schema; undefined if the reply was not JSON. */
  value: unknown;
  /** The request failed, even after retries. */
  failure: Failure | null;
  costUsd: number | null;
}

export type Ask = (question: Question) => Promise<Answer>;

export interface AskContext {
  /** Gives a new throw-away folder. */
  newFolder(): string;
  signal?: AbortSignal;
  onRateLimit?: () => void;
}
