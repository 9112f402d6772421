import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { refuse } from '../../../model/problem.ts';
import { decodeText } from '../../../system/text.ts';

const text = z.string().optional();
const fields = z.record(z.string(), z.unknown());

const blockSchema = z.object({
  type: z.string(),
  text,
  id: text,
  name: text,
  input: fields.optional(),
  tool_use_id: text,
  is_error: z.boolean().nullish(),
  content: z.unknown().optional(),
});
export type Block = z.infer<typeof blockSchema>;

export const contentSchema = z.union([
  z.string().transform((each): Block[] => [{ type: 'text', text: each }]),
  z.array(blockSchema),
]);

const recordSchema = z.object({
  type: z.enum(['user', 'assistant', 'attachment', 'system']),
  uuid: z.string(),
  parentUuid: z.string().nullish(),
  /** What came before a compaction, whose own parent is null. */
  logicalParentUuid: z.string().nullish(),
  timestamp: z.string().transform(Date.parse).pipe(z.number()),
  cwd: z.string(),
  isSidechain: z.boolean().optional(),
  isMeta: z.boolean().optional(),
  isCompactSummary: z.boolean().optional(),
  requestedModel: text,
  message: z.object({ id: text, content: contentSchema }).optional(),
  toolUseResult: z.unknown().optional(),
  attachment: fields.optional(),
});
export type HistoryRecord = z.infer<typeof recordSchema>;

/** Claude Code adds kinds of record with each version. Of those, only their place in the chain matters. */
const linkSchema = z.object({ type: z.string(), uuid: text, parentUuid: z.string().nullish() });

export interface History {
  /** In the order in which they were written. */
  records: HistoryRecord[];
  /** The id of the record that each one follows, or null for a first one. */
  parents: Map<string, string | null>;
}

/** Reads one history file. The last line of a `live` one may still be half written. */
export function readRecords(file: string, live: boolean): History {
  const bytes = readFileSync(file);
  const lines = (decodeText(bytes) ?? bytes.toString()).split('\n');
  const history: History = { records: [], parents: new Map() };
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '') continue;
    const damaged = (cause: string): never =>
      refuse(
        'HISTORY_DAMAGED',
        { file, line: index + 1 },
        `This is not a whole Claude Code history: ${cause}. Nothing was written.`,
        'Remove the line from a copy of the file and capture the copy, or choose another conversation.',
      );
    const value = parsed(line);
    const isLast = index === lines.length - 1;
    if (value === undefined && isLast && live) break;
    if (value === undefined) damaged(isLast && index > 0 ? 'its last line is cut short' : 'the line is not JSON');
    const link = linkSchema.safeParse(value).data ?? damaged('the line is not one of its records');
    const isKnown = recordSchema.shape.type.safeParse(link.type).success;
    const record = isKnown ? recordSchema.safeParse(value) : undefined;
    if (record?.error) damaged(`the record has no valid \`${record.error.issues[0]?.path.join('.')}\``);
    if (!link.uuid || history.parents.has(link.uuid)) continue;
    history.parents.set(link.uuid, link.parentUuid ?? record?.data?.logicalParentUuid ?? null);
    if (record?.data) history.records.push(record.data);
  }
  return history;
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** The text of a message's or a tool result's content. */
export function textOf(content: unknown): string {
  const blocks = contentSchema.safeParse(content).data ?? [];
  return blocks.flatMap((block) => block.text ?? []).join('\n');
}
