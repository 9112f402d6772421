import * as z from 'zod';
import { isRecord } from '../system/documents.ts';

const RESULTS = ['PASS', 'PARTIAL', 'FAIL'] as const;
const BASES = ['quote', 'absence', 'unseen'] as const;

/** What the model is asked for. The API refuses, and bills, requests whose schema has a field named `reasoning`. */
export function replySchema(count: number) {
  const entry = z.object({
    id: z.enum(Array.from({ length: count }, (_, index) => `c${index + 1}`)),
    explanation: z.string(),
    basis: z.enum(BASES),
    quotes: z.array(z.string()),
    result: z.enum(RESULTS),
  });
  return z.object({ criteria: z.array(entry), notes: z.string() });
}

/** Structured output does not guarantee the letter case of an enum's value. */
const anyCase = z.string().trim().toLowerCase();
const entrySchema = z.preprocess(
  (entry) => (isRecord(entry) ? { explanation: entry.reasoning, ...entry } : entry),
  z.object({
    id: anyCase,
    explanation: z.string(),
    basis: anyCase.pipe(z.enum(BASES)),
    quotes: z.array(z.string()),
    result: anyCase.pipe(z.enum(['pass', 'partial', 'fail'])),
  }),
);
const receivedSchema = z.object({ criteria: z.array(entrySchema), notes: z.string().default('') });

export type ReplyEntry = z.infer<typeof entrySchema>;

/**
 * The entries in the order of `ids`. Null unless each has exactly one. The schema allows the ids of other calls too, and
 * entries for those are dropped. A model script may say `reasoning`.
 */
export function readReply(value: unknown, ids: string[]): { entries: ReplyEntry[]; notes: string } | null {
  const reply = receivedSchema.safeParse(value).data;
  if (!reply) return null;
  const entries = ids.map((wanted) => reply.criteria.filter(({ id }) => id === wanted));
  return entries.every(({ length }) => length === 1) ? { entries: entries.flat(), notes: reply.notes } : null;
}
