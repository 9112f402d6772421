import type * as z from 'zod';
import { type Place, type Problem, problem, refuse } from '../../model/problem.ts';
import { checked, type Document, isRecord, type KeyPath, keyName, valueAt } from '../../system/documents.ts';
import { closest, excerpt } from '../../system/text.ts';

/** `expected_output`, `expectedOutput` and `Expected Output` are one key. */
export function simpleKey(key: string): string {
  return key
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]|\.$/g, '');
}

function isBlank(value: unknown): boolean {
  if (typeof value === 'string') return value.trim() === '';
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}

/** A value in a document that has no fixed schema, which knows where it stands. It may be absent. */
export class Field {
  readonly value: unknown;
  readonly #document: Document;
  readonly #path: KeyPath;

  constructor(document: Document, path: KeyPath = []) {
    this.#document = document;
    this.#path = path;
    this.value = valueAt(document.value, path);
  }

  get place(): Place {
    return { file: this.#document.file, line: this.#document.lineOf(this.#path) };
  }

  /** For a message. */
  get name(): string {
    return this.#path.length > 0 ? `\`${keyName(this.#path)}\`` : 'The file';
  }

  get blank(): boolean {
    return isBlank(this.value);
  }

  keys(): string[] {
    return isRecord(this.value) ? Object.keys(this.value) : [];
  }

  /** The first of these keys that has a value, else the first that is there at all. */
  get(first: string, ...others: string[]): Field {
    const found = [first, ...others]
      .flatMap((name) => this.keys().filter((key) => simpleKey(key) === simpleKey(name)))
      .map((key) => this.#child(key));
    return found.find((each) => !each.blank) ?? found[0] ?? this.#child(first);
  }

  /** A list's entries. A single value is a list of one. */
  items(): Field[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.#child(index));
    return this.blank ? [] : [this];
  }

  /** Trimmed, and null where blank. A number counts as text. */
  text(): string | null {
    if (this.blank) return null;
    if (typeof this.value === 'string' || typeof this.value === 'number') return String(this.value).trim();
    return this.reject('text', 'Write it as one string, in double quotes.');
  }

  texts(): string[] {
    return this.items().flatMap((each) => each.text() ?? []);
  }

  /** For what only labels or explains a case, where another shape is no reason to refuse it. */
  label(): string | null {
    return typeof this.value === 'object' || typeof this.value === 'boolean' ? null : this.text();
  }

  /** One of a few words, in any letter case. */
  word<W extends string>(words: readonly W[]): W | null {
    const text = this.text();
    if (text === null) return null;
    const word = words.find((each) => simpleKey(each) === simpleKey(text));
    return word ?? this.reject(`one of ${words.join(', ')}`, 'Correct the value.');
  }

  as<T>(schema: z.ZodType<T>): T {
    return checked(schema, this.#document, this.#path);
  }

  reject(expected: string, fix: string): never {
    const found = this.value === undefined ? 'missing' : excerpt(JSON.stringify(this.value), 60);
    return refuse('VALUE_INVALID', this.place, `${this.name} is ${found}, and must be ${expected}.`, fix);
  }

  /** Unknown keys are allowed, so a misspelt one would be dropped without a word. */
  misspeltKeys(known: string[]): Problem[] {
    const spelt = new Set(known.map(simpleKey));
    const absent = known.filter((name) => this.get(name).value === undefined);
    return this.keys().flatMap((key) => {
      const meant = spelt.has(simpleKey(key)) ? undefined : closest(key, absent);
      if (!meant) return [];
      const { name, place } = this.#child(key);
      return [problem('KEY_UNKNOWN', place, `${name} is ignored.`, `Did you mean \`${meant}\`?`)];
    });
  }

  #child(key: PropertyKey): Field {
    return new Field(this.#document, [...this.#path, key]);
  }
}
