import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { FileEvent, PastTurn, ShellCommand } from '../../model/past-conversation.ts';
import { isReadable } from '../../system/files.ts';
import { statOf } from '../../system/paths.ts';
import { decodeText, MAX_FILE_BYTES, unixText } from '../../system/text.ts';

/** A file's content, or why there is none. */
export type Found = { content: Buffer; note?: string } | { reason: string };

/**
 * A file as it was when the first of `turns` began. `events` are its own, in order; it has none if it was only named.
 * Null for a file that the conversation made, which is no input.
 */
export function contentAtStart(path: string, events: FileEvent[], turns: PastTurn[]): Found | null {
  const [first] = events;
  if (first?.kind === 'created') return null;
  const stat = statOf(path);
  if (stat && !stat.isFile()) return null;
  if (stat && stat.size > MAX_FILE_BYTES) return { reason: 'it is over 10 MB' };
  const today = stat && isReadable(path) ? readFileSync(path) : null;
  const start = turns[0]?.at ?? 0;
  const changedAt = stat?.mtimeMs ?? Infinity;

  const isCommandsWork = turns.some(({ at, commands }) =>
    commands
      .filter(({ endedAt }) => endedAt <= (first?.at ?? Infinity))
      .some((each) => (at < changedAt && changedAt <= each.endedAt) || redirectsTo(path, each)),
  );
  if (isCommandsWork) return { reason: 'a command made or changed it, and no earlier content is recorded' };

  const firstChange = events.findIndex(({ kind }) => kind !== 'read');
  let recorded: string | Buffer | null = null;
  for (const { content } of events.slice(0, firstChange + 1 || undefined)) recorded ??= content();
  if (typeof recorded === 'string') return { content: savedLike(recorded, today) };
  // The history's copy of a large picture is a smaller one.
  if (today && changedAt <= start) return { content: today };
  if (recorded) return { content: recorded };
  if (!today) return { reason: 'it cannot be read any more, and the history does not hold all of it' };
  if (firstChange === -1) {
    if (!first) return { reason: 'it has changed since, and the history does not hold it' };
    const note = 'as it is today: it has changed since, and the history does not hold all of it';
    return changedAt <= first.at ? { content: today } : { content: today, note };
  }
  const undone = withEditsUndone(today, events);
  if (undone === null) return { reason: 'the conversation changed it, and the history does not hold all of it' };
  const isLastChange = changedAt <= (events.findLast(({ kind }) => kind !== 'read')?.at ?? 0);
  const note = isLastChange ? undefined : "today's file with the conversation's edits undone: later changes remain";
  return { content: savedLike(undone, today), note };
}

/** For a file that the user asked for, of which nothing earlier is known. */
export function contentToday(path: string): Found | null {
  const isFit = isReadable(path) && (statOf(path)?.size ?? 0) <= MAX_FILE_BYTES;
  return isFit
    ? { content: readFileSync(path), note: 'as it is today: it has changed since the conversation began' }
    : null;
}

/** A later change hides a command's own from the file's time, but its words may still show it. */
function redirectsTo(path: string, { command, cwd }: ShellCommand): boolean {
  const outputs = [...command.matchAll(/(?:\s>>?|\btee\s)\s*(?:"([^"]+)"|'([^']+)'|([^\s;|&]+))/g)];
  return outputs.some(([, ...forms]) => resolve(cwd, forms.find(Boolean) ?? '') === path);
}

/** The history drops a file's encoding and line endings, so they are taken from today's file. */
function savedLike(text: string, today: Buffer | null): Buffer {
  const current = today && decodeText(today);
  if (!today || current === null) return today?.toString() === text ? today : Buffer.from(text);
  if (unixText(current) === unixText(text)) return today;
  const mark = today.toString('utf8', 0, 3) === '\uFEFF' ? '\uFEFF' : '';
  return Buffer.from(mark + unixText(text).replaceAll('\n', current.includes('\r\n') ? '\r\n' : '\n'));
}

/** Null unless the new text of each edit stands exactly once in the file. */
function withEditsUndone(today: Buffer, events: FileEvent[]): string | null {
  let text = unixText(decodeText(today) ?? '');
  for (const { edit } of events.filter(({ kind }) => kind !== 'read').reverse()) {
    const parts = edit?.after ? text.split(edit.after) : [];
    if (!edit || parts.length !== 2) return null;
    text = parts.join(edit.before);
  }
  return text;
}
