// How the command's redactor is applied to structured data. The pool, `writeJson` and the terminal call these, so that
// the rest of the program works with true values and need not think of secrets.

import type { TrialRecord } from '../model/trial.ts';
import { tryParseJson } from './attempt.ts';
import { currentRedactor } from './redactor.ts';

/** Fields whose values we or the host chose. A password such as "text" must not rewrite `"type":"text"`. */
const STRUCTURE = new Set(
  `type subtype role model name tool tools kind change ending via by verdict
  hash before stream seen snapshot run_id started_at`.split(/\s+/),
);
/** Below these the model or a tool chose everything, keys and numbers included. */
const FREE_FORM = /inputs?$|^tool_use_result$|^structured_output$/i;
/** These may hold an excerpt, which can cut a secret in two. */
const MESSAGES = new Set(['message', 'detail', 'escapes', 'hampered', 'refused']);
/** Fields of our own documents that quote a suite, a skill or a trial, which may be a single word. */
const QUOTING = /^(prompt|text|title|scenario|pattern|substring|inputMatch|run|review_points|quotes|old|new)$/;
/** Fields of our own documents that must stay usable, spaces or none: ids, paths and the words of a command. */
const NAMING = /(^|_)(id|case|file|paths?|dir|cwd|store|options|flags|command)$/;
/** Ends a string that was a number before it got a mark. */
const WAS_NUMBER = ' (a number)';

type Change = (text: string, field: string) => string;

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

function isStructure(holder: Record<string, unknown>, field: string): boolean {
  // A link's `hash` is its destination, and the model chose the name of a skill or agent that is not the target's.
  if (field === 'hash') return holder.type !== 'link';
  return field === 'name' ? holder.own !== false : STRUCTURE.has(field);
}

/** Changes the content of a stream's event or a trial's record, and leaves its structure as it is. */
function mapContent(value: unknown, change: Change, field = '', isFree = false): unknown {
  if (typeof value === 'string') {
    const changed = change(value, field);
    const number = isFree && changed !== value && changed.endsWith(WAS_NUMBER) && changed.slice(0, -WAS_NUMBER.length);
    return number && String(Number(number)) === number ? Number(number) : changed;
  }
  if (typeof value === 'number' && isFree) {
    const changed = change(String(value), field);
    return changed === String(value) ? value : changed + WAS_NUMBER;
  }
  if (Array.isArray(value)) return value.map((each) => mapContent(each, change, field, isFree));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      isFree || !/^[a-z_]+$/i.test(key) ? change(key, '') : key,
      !isFree && isStructure(value, key)
        ? each
        : mapContent(each, change, isFree ? '' : key, isFree || FREE_FORM.test(key)),
    ]),
  );
}

function mapLine(line: string, change: (text: string) => string): string {
  const event = tryParseJson(line);
  if (event === undefined) return change(line);
  let touched = false;
  const mapped = mapContent(event, (text) => {
    const changed = change(text);
    touched ||= changed !== text;
    return changed;
  });
  return touched ? JSON.stringify(mapped) : line;
}

/** Changes every string of one of our own documents, and tells what people or models wrote from names. */
export function mapStrings<T>(
  value: T,
  change: (text: string, isProse: boolean) => string,
  field = '',
  isName = false,
): T {
  if (typeof value === 'string')
    return change(value, QUOTING.test(field) || (!isName && /^(?![/.])\S*\s/.test(value))) as T;
  if (Array.isArray(value)) return value.map((each) => mapStrings(each, change, field, isName)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      mapStrings(key, change),
      mapStrings(each, change, key, field === 'options' || NAMING.test(key)),
    ]),
  ) as T;
}

export function redactLine(line: string): string {
  const { isIdle, text } = currentRedactor();
  return isIdle ? line : mapLine(line, text);
}

export function restoreLine(line: string): string {
  return line.includes('[redacted:') ? mapLine(line, currentRedactor().restoreText) : line;
}

export function redactRecord(record: TrialRecord): TrialRecord {
  const { text, message } = currentRedactor();
  return mapContent(record, (value, field) => (MESSAGES.has(field) ? message : text)(value)) as TrialRecord;
}

export function restoreRecord<T extends TrialRecord>(record: T): T {
  const { isIdle, restoreText } = currentRedactor();
  return isIdle ? record : (mapContent(record, restoreText) as T);
}

/** For good, and a second time changes nothing. A password such as "pass" is left in a name, where it is our own word. */
export function redacted<T>(document: T): T {
  const { isIdle, message, tokens } = currentRedactor();
  return isIdle ? document : mapStrings(document, (text, isProse) => (isProse ? message : tokens)(text));
}

/** So that `restored` gives the document back exactly, to a command that has the same secrets. */
export function redactedReversibly<T>(document: T): T {
  const { text: hide, tokens } = currentRedactor();
  return mapStrings(document, (text, isProse) =>
    isProse || tokens(text) !== text || text.includes('[redacted:') ? hide(text) : text,
  );
}

export function restored<T>(document: T): T {
  return mapStrings(document, currentRedactor().restoreText);
}
