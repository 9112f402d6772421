import { resolve } from 'node:path';
import * as z from 'zod';
import type { FileEvent } from '../../../model/past-conversation.ts';
import { describeCall } from '../../tools.ts';
import type { HistoryRecord } from './records.ts';

/** Read gives no more lines than this unless it is asked to. */
const DEFAULT_LINES = 2000;
const LINE_NUMBER = /^ *\d+[\t→]/;

const textRead = z.object({
  file: z.object({ content: z.string(), startLine: z.number(), numLines: z.number(), totalLines: z.number() }),
});
const binaryRead = z.object({ file: z.object({ base64: z.string() }) });
const change = z.object({ originalFile: z.string() });
const oneEdit = z.object({ old_string: z.string(), new_string: z.string(), replace_all: z.literal(false).optional() });

/** The whole file in the result of a Read or of an `@` mention. Null where it holds only a part. */
export function contentRead(result: unknown): FileEvent['content'] {
  const text = textRead.safeParse(result).data?.file;
  if (text) return text.startLine <= 1 && text.numLines >= text.totalLines ? text.content : null;
  const binary = binaryRead.safeParse(result).data?.file;
  return binary ? Buffer.from(binary.base64, 'base64') : null;
}

/** What a call that succeeded shows of a file. `output` is the text that the model got. */
export function fileEventOf(
  tool: string,
  input: Record<string, unknown>,
  output: string,
  { toolUseResult: result, cwd, timestamp: at }: HistoryRecord,
): FileEvent | null {
  const { role, path: given } = describeCall(tool, input);
  if (given === undefined || tool === 'Glob') return null;
  const path = resolve(cwd, given);
  if (role === 'read') {
    // A subagent's history keeps only the text that the model got.
    const shown = tool === 'Read' && !input.offset && !input.limit ? withoutLineNumbers(output) : null;
    return { path, at, kind: 'read', content: result === undefined ? shown : contentRead(result) };
  }
  if (output.startsWith('File created')) return { path, at, kind: 'created', content: null };
  const edit = oneEdit.safeParse(input).data;
  return {
    path,
    at,
    kind: 'changed',
    content: change.safeParse(result).data?.originalFile ?? null,
    edit: edit && { before: edit.old_string, after: edit.new_string },
  };
}

function withoutLineNumbers(output: string): string | null {
  const lines = output.split('\n');
  const isWhole = lines.length < DEFAULT_LINES && lines.every((line) => LINE_NUMBER.test(line));
  return isWhole ? lines.map((line) => line.replace(LINE_NUMBER, '')).join('\n') : null;
}
