import { dirname } from 'node:path';
import type * as z from 'zod';
import { type Place, refuse } from '../model/problem.ts';
import { checked, type Document, isRecord, type KeyPath, keyName, placeIn, valueAt } from '../system/documents.ts';
import { excerpt } from '../system/text.ts';
import { readProjectFile } from '../target/project-file.ts';
import { simpleKey, type Vocabulary, vocabularyOf } from './vocabulary.ts';

export { simpleKey };

/** A key or a type as its words, in lower case and joined by `_`. */
export function snakeCase(key: string): string {
  return key
    .normalize('NFKC')
    .trim()
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
}

function isBlank(value: unknown): boolean {
  if (typeof value === 'string') return value.trim() === '';
  return value === undefined || value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** What the fields of one document share. */
interface Reading {
  /** For each map that a reader has looked into, the keys that it took. */
  taken: Map<unknown, Set<string>>;
  words?: Vocabulary;
}

/**
 * A value in a document that has no fixed schema. It may be absent. It knows where it stands, and which of its keys
 * have been taken, so that the rest can be reported.
 */
export class Field {
  readonly value: unknown;
  readonly #document: Document;
  readonly #path: KeyPath;
  readonly #reading: Reading;
  #keysByWord: Map<string, string[]> | undefined;

  constructor(document: Document, path: KeyPath = [], reading: Reading = { taken: new Map() }) {
    this.#document = document;
    this.#path = path;
    this.#reading = reading;
    this.value = valueAt(document.value, path);
  }

  get place(): Place {
    return placeIn(this.#document, ...this.#path);
  }

  /** What keys mean in the project that holds the file. */
  get words(): Vocabulary {
    this.#reading.words ??= vocabularyOf(readProjectFile(dirname(this.#document.file))?.keys);
    return this.#reading.words;
  }

  /** For a message. */
  get name(): string {
    return this.#path.length > 0 ? `\`${keyName(this.#path)}\`` : 'The file';
  }

  /** The key that it stands under, or that its list does. */
  get key(): string {
    return this.#path.findLast((each) => typeof each === 'string') ?? '';
  }

  get blank(): boolean {
    return isBlank(this.value);
  }

  keys(): string[] {
    return isRecord(this.value) ? Object.keys(this.value) : [];
  }

  /** The first of these keys that has a value, else the first that is there at all. It does not count as taken. */
  peek(...names: string[]): Field {
    const found = this.#named(names);
    return found.find((each) => !each.blank) ?? found[0] ?? this.absent(names[0] ?? '');
  }

  /** Those of these keys that are there, and are not yet taken. */
  unclaimed(names: readonly string[]): Field[] {
    const taken = this.#reading.taken.get(this.value);
    return this.#named(names).filter(({ key }) => !taken?.has(key));
  }

  /** Stands for a key that is not there. */
  absent(key: string): Field {
    return new Field({ ...this.#document, value: undefined }, [...this.#path, key], this.#reading);
  }

  /** Peeks, and takes what it finds. */
  get(...names: string[]): Field {
    return this.take(this.peek(...names));
  }

  /** Gets a key, as a list. */
  list(...names: string[]): Field[] {
    return this.get(...names).items();
  }

  /** Takes the key only if it is true or false, so that any other value is reported. */
  flag(...names: string[]): boolean | null {
    const found = this.peek(...names);
    return typeof found.value === 'boolean' ? (this.take(found).value as boolean) : null;
  }

  /** Takes the key only if it is a number, and not below 0. */
  amount(...names: string[]): number | null {
    const found = this.peek(...names);
    return /^\d*\.?\d+$/.test(found.label() ?? '') ? Number(this.take(found).value) : null;
  }

  take(child: Field): Field {
    const { taken } = this.#reading;
    if (isRecord(this.value)) taken.set(this.value, (taken.get(this.value) ?? new Set()).add(child.key));
    return child;
  }

  /** A map's values, less those already taken. */
  rest(): Field[] {
    const taken = this.#reading.taken.get(this.value);
    return this.keys().flatMap((key) => (taken?.has(key) ? [] : this.#child(key)));
  }

  /** The values at any depth that nobody took, outside `except`. A map that nobody looked into was taken whole. */
  unread(except?: Set<unknown>): Field[] {
    if (except?.has(this.value)) return [];
    if (Array.isArray(this.value)) return this.items().flatMap((each) => each.unread(except));
    const taken = this.#reading.taken.get(this.value);
    if (!taken) return [];
    return this.keys()
      .map((key) => this.#child(key))
      .flatMap((child) => (taken.has(child.key) ? child.unread(except) : child.blank ? [] : [child]));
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

  labels(): string[] {
    return this.items().flatMap((each) => each.label() ?? []);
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

  #named(names: readonly string[]): Field[] {
    if (!this.#keysByWord) {
      this.#keysByWord = new Map();
      for (const key of this.keys()) {
        const word = simpleKey(key);
        this.#keysByWord.set(word, [...(this.#keysByWord.get(word) ?? []), key]);
      }
    }
    const found: Field[] = [];
    for (const name of names)
      for (const key of this.#keysByWord.get(simpleKey(name)) ?? []) found.push(this.#child(key));
    return found;
  }

  #child(key: PropertyKey): Field {
    return new Field(this.#document, [...this.#path, key], this.#reading);
  }
}
