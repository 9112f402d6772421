// Secrets are hidden as a trial is stored, and put back in memory while it is graded. So no verdict depends on them
// being hidden, and nothing on disk holds them.

import type { Ask } from '../llm/ask.ts';
import type { Verdict } from '../model/grader.ts';
import type { TrialRecord } from '../model/trial.ts';
import { Pool } from '../store/pool.ts';
import { isRecord } from '../system/documents.ts';
import { readStart } from '../system/files.ts';
import type { Redactor } from '../system/redactor.ts';

/** Fields whose values we or the host chose. A password such as "text" must not rewrite `"type":"text"`. */
const STRUCTURE = new Set(
  `type subtype role model name tool tools kind change ending via by verdict
  hash before stream seen snapshot run_id started_at`.split(/\s+/),
);
/** Below these the model or a tool chose everything, keys and numbers included. */
const FREE_FORM = /inputs?$|^tool_use_result$|^structured_output$/i;
/** These may hold an excerpt, which can cut a secret in two. */
const MESSAGES = new Set(['message', 'detail', 'escapes', 'hampered', 'refused']);
/** The fields of a case or its result that quote the suite, which may spell a secret out to check for it. */
const SUITE_TEXT = /^(prompt|text|title|scenario|pattern|substring|inputMatch|run|(rerun_)?reason|review_points)$/;
/** Ends a string that was a number before it got a mark. */
const WAS_NUMBER = ' (a number)';

type Change = (text: string, field: string) => string;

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
  if (!isRecord(value)) return value;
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
  let event: unknown;
  try {
    event = JSON.parse(line);
  } catch {
    return change(line);
  }
  let touched = false;
  const mapped = mapContent(event, (text) => {
    const changed = change(text);
    touched ||= changed !== text;
    return changed;
  });
  return touched ? JSON.stringify(mapped) : line;
}

/** Changes every string, given the name of the field that holds it. */
function mapStrings<T>(value: T, change: Change, field = ''): T {
  if (typeof value === 'string') return change(value, field) as T;
  if (Array.isArray(value)) return value.map((each) => mapStrings(each, change, field)) as T;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapStrings(each, change, key)])) as T;
}

export function redactLine(line: string, redactor: Redactor): string {
  return redactor.isIdle ? line : mapLine(line, redactor.text);
}

export function redactRecord(record: TrialRecord, { text, message }: Redactor): TrialRecord {
  return mapContent(record, (value, field) => (MESSAGES.has(field) ? message : text)(value)) as TrialRecord;
}

export function restoreRecord<T extends TrialRecord>(record: T, redactor: Redactor): T {
  return redactor.isIdle ? record : (mapContent(record, redactor.restoreText) as T);
}

export function redactVerdict(verdict: Verdict, { message }: Redactor): Verdict {
  return mapStrings(verdict, (text, field) => (['result', 'votes', 'basis'].includes(field) ? text : message(text)));
}

export function redactSuiteText<T>(result: T, redactor: Redactor): T {
  if (redactor.isIdle) return result;
  return mapStrings(result, (text, field) => (SUITE_TEXT.test(field) ? redactor.message(text) : text));
}

/** Hides secrets from the judge. Its quotes are restored, so that they are found in the evidence. */
export function askWithout(secrets: Redactor, ask: Ask): Ask {
  if (secrets.isIdle) return ask;
  return async (question) => {
    const parts = question.parts.map((part) =>
      part.type === 'text' ? { ...part, text: secrets.text(part.text) } : part,
    );
    const answer = await ask({ ...question, shared: secrets.text(question.shared), parts });
    return { ...answer, value: mapStrings(answer.value, secrets.restoreText) };
  };
}

/** A pool as graders see it: what they read has its secrets back, and what they write has none. */
export class RestoringPool extends Pool {
  override readonly damaged: Set<string>;
  readonly #redactor: Redactor;
  readonly #unstored: (hash: string) => string | undefined;

  /** `unstored` gives, by hash, the target's files that are not in the pool, which graders must know for the target's own. */
  constructor(pool: Pool, redactor: Redactor, unstored = (_hash: string): string | undefined => undefined) {
    super(pool.root);
    this.damaged = pool.damaged;
    this.#redactor = redactor;
    this.#unstored = unstored;
  }

  override startOf(hash: string, bytes: number): Buffer | null {
    const file = this.#unstored(hash);
    if (file) return readStart(file, bytes);
    const stored = super.startOf(hash, bytes);
    return stored && this.#redactor.restoreBytes(stored);
  }

  override getObject(hash: string): Buffer {
    return this.#redactor.restoreBytes(super.getObject(hash));
  }

  override async *objectLines(hash: string): AsyncIterable<string> {
    for await (const line of super.objectLines(hash))
      yield line.includes('[redacted:') ? mapLine(line, this.#redactor.restoreText) : line;
  }

  override putObject(content: Buffer | string): string {
    return super.putObject(this.#redactor.bytes(Buffer.from(content)));
  }

  override putVerdict(trialId: string, key: string, verdict: Verdict): void {
    super.putVerdict(trialId, key, redactVerdict(verdict, this.#redactor));
  }
}
