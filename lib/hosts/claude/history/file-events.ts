import { basename, resolve } from 'node:path';
import * as z from 'zod';
import type { FileEvent, PastTurn } from '../../../model/past-conversation.ts';
import { describeCall } from '../../tools.ts';
import { type Block, type HistoryRecord, outputOf } from './records.ts';

/** Read gives no more lines than this unless it is asked to. */
const DEFAULT_LINES = 2000;
const LINE_NUMBER = /^ *\d+[\t→]/;

const textRead = z.object({
  file: z.object({ content: z.string(), startLine: z.number(), numLines: z.number(), totalLines: z.number() }),
});
const binaryRead = z.object({ file: z.object({ base64: z.string() }) });
const change = z.object({ originalFile: z.string() });
const oneEdit = z.object({ old_string: z.string(), new_string: z.string(), replace_all: z.literal(false).optional() });
const instructionFiles = z.array(
  z.object({ path: z.string(), type: z.string().optional(), content: z.string().optional() }),
);

/** The whole file in the result of a Read or of an `@` mention. Null where it holds only a part. */
function contentRead(result: unknown): string | Buffer | null {
  const text = textRead.safeParse(result).data?.file;
  if (text) return text.startLine <= 1 && text.numLines >= text.totalLines ? text.content : null;
  const binary = binaryRead.safeParse(result).data?.file;
  return binary ? Buffer.from(binary.base64, 'base64') : null;
}

/** Adds the file of an `@` mention, or those that Claude Code loaded as instructions. */
export function addAttachedFiles(turn: PastTurn, record: HistoryRecord): void {
  const { attachment, timestamp: at, again } = record;
  if (attachment?.type === 'file' && typeof attachment.filename === 'string')
    turn.files.push({
      path: attachment.filename,
      at,
      kind: 'read',
      content: () => contentRead(again().attachment?.content),
    });
  for (const [index, { path, type = 'Project' }] of instructionsIn(record).entries()) {
    // The recorded text may be trimmed, so it is given as bytes, to which an unchanged file is preferred.
    const content = (): Buffer | null => {
      const text = instructionsIn(again())[index]?.content;
      return text === undefined ? null : Buffer.from(text);
    };
    if (type === 'Project') turn.instructions.push({ path, at, kind: 'read', content });
    else turn.gaps.push(`The instructions in ${basename(path)} that are yours, and not the project's.`);
  }
}

function instructionsIn({ attachment }: HistoryRecord): z.infer<typeof instructionFiles> {
  if (attachment?.type === 'nested_memory') return instructionFiles.safeParse([attachment.content]).data ?? [];
  return attachment?.type === 'instructions' ? (instructionFiles.safeParse(attachment.files).data ?? []) : [];
}

/** What a call that succeeded shows of a file. `output` is the text that the model got. */
export function fileEventOf(
  { id, name: tool = '', input = {} }: Block,
  output: string,
  { cwd, timestamp: at, again }: HistoryRecord,
): FileEvent | null {
  const { role, path: given } = describeCall(tool, input);
  if (given === undefined || tool === 'Glob') return null;
  const path = resolve(cwd, given);
  if (role === 'read') {
    const isFromStart = tool === 'Read' && !input.offset && !input.limit;
    const content: FileEvent['content'] = () => {
      const record = again();
      if (record.toolUseResult !== undefined) return contentRead(record.toolUseResult);
      // A subagent's history keeps only the text that the model got.
      return isFromStart ? withoutLineNumbers(outputOf(record, id)) : null;
    };
    return { path, at, kind: 'read', content };
  }
  if (output.startsWith('File created')) return { path, at, kind: 'created', content: () => null };
  const edit = oneEdit.safeParse(input).data;
  return {
    path,
    at,
    kind: 'changed',
    content: () => change.safeParse(again().toolUseResult).data?.originalFile ?? null,
    edit: edit && { before: edit.old_string, after: edit.new_string },
  };
}

function withoutLineNumbers(output: string): string | null {
  const lines = output.split('\n');
  const isWhole = lines.length < DEFAULT_LINES && lines.every((line) => LINE_NUMBER.test(line));
  return isWhole ? lines.map((line) => line.replace(LINE_NUMBER, '')).join('\n') : null;
}
