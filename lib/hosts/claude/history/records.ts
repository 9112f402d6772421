import * as z from 'zod';
import { refuse } from '../../../model/problem.ts';
import { fileLines } from '../../../system/file-lines.ts';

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
  entrypoint: text,
  origin: z.object({ kind: text }).optional().catch(undefined),
  agentId: text,
  sourceToolUseID: text,
  requestedModel: text,
  message: z.object({ id: text, content: contentSchema }).optional(),
  toolUseResult: z.unknown().optional(),
  attachment: fields.optional(),
});
/** `again` reads it once more, for those who keep nothing large of it. */
export type HistoryRecord = z.infer<typeof recordSchema> & { again: () => HistoryRecord };
const KNOWN = new Set<string>(recordSchema.shape.type.options);

/** Claude Code adds kinds of record with each version. Of those, only their place in the chain matters. */
const linkSchema = z.object({ type: z.string(), uuid: text, parentUuid: z.string().nullish() });

export interface Link {
  id: string;
  /** The id of the record that it follows, or null for a first one. */
  parent: string | null;
  record?: HistoryRecord;
}

/** Reads one history file as a stream, in which a record may recur. The last line of a `live` one may still be half written. */
export function* readRecords(file: string, live: boolean): Generator<Link> {
  let line = 0;
  const damaged = (cause: string): never =>
    refuse(
      'HISTORY_DAMAGED',
      { file, line },
      `This is not a whole Claude Code history: ${cause}. Nothing was written.`,
      'Remove the line from a copy of the file and capture the copy, or choose another conversation.',
    );
  for (const { text, isLast, again } of fileLines(file)) {
    line++;
    if (text.trim() === '') continue;
    const value = parsed(text);
    if (value === undefined && isLast && live) break;
    if (value === undefined) damaged(isLast && line > 1 ? 'its last line is cut short' : 'the line is not JSON');
    const link = linkSchema.safeParse(value).data ?? damaged('the line is not one of its records');
    const known = KNOWN.has(link.type) ? recordSchema.safeParse(value) : undefined;
    if (known?.error) damaged(`the record has no valid \`${known.error.issues[0]?.path.join('.')}\``);
    if (!link.uuid) continue;
    const record = known?.data && rereadable(known.data, again);
    yield { id: link.uuid, parent: link.parentUuid ?? record?.logicalParentUuid ?? null, record };
  }
}

function rereadable(record: z.infer<typeof recordSchema>, line: () => string): HistoryRecord {
  return Object.assign(record, { again: () => rereadable(recordSchema.parse(JSON.parse(line())), line) });
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** The text that the model got as the result of a call. */
export function outputOf({ message }: HistoryRecord, call: string | undefined): string {
  const content = message?.content.find(({ tool_use_id }) => tool_use_id === call)?.content;
  if (typeof content === 'string') return content;
  return (contentSchema.safeParse(content).data ?? []).flatMap((block) => block.text ?? []).join('\n');
}
