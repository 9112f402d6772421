import { type Level, levelOf, type Meaning, rowsAt } from '../model/key-table.ts';

/** A large suite asks for the same few keys many thousands of times. */
const simpleKeys = new Map<string, string>();

/** `expected_output`, `expectedOutput` and `Expected Output` are one key. */
export function simpleKey(key: string): string {
  const known = simpleKeys.get(key);
  if (known !== undefined) return known;
  const simple = key
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]|\.$/g, '');
  simpleKeys.set(key, simple);
  return simple;
}

/** One level of the table of keys, with a project's own, which win. */
class Words<L extends Level> {
  readonly #meanings = new Map<string, string>();
  readonly #spellings = new Map<string, string[]>();

  constructor(level: L, mapped: Record<string, string>) {
    const listed = rowsAt(level).flatMap(({ meaning, spellings }) => spellings.map((key) => [key, meaning] as const));
    const own = Object.entries(mapped).flatMap(([name, meaning]) =>
      levelOf(name) === level ? [[name.slice(level.length), meaning] as const] : [],
    );
    for (const [key, meaning] of [...listed, ...own]) this.#meanings.set(simpleKey(key), meaning);
    for (const [key, meaning] of this.#meanings)
      this.#spellings.set(meaning, [...(this.#spellings.get(meaning) ?? []), key]);
  }

  meaning(key: string): Meaning<L> | undefined {
    return (this.#meanings.get(simpleKey(key)) ??
      (/^([_$#]|\/\/|x[_-])/i.test(key) ? 'remark' : undefined)) as Meaning<L>;
  }

  /** In the table's order: of several that a case has, the first is read. */
  keys(...meanings: Meaning<L>[]): string[] {
    return meanings.flatMap((meaning) => this.#spellings.get(meaning) ?? []);
  }
}

export interface Vocabulary {
  case: Words<''>;
  assertion: Words<'assertion.'>;
  type: Words<'type.'>;
}

const vocabularies = new Map<string, Vocabulary>();

/** `mapped` is `keys:` of a project file. */
export function vocabularyOf(mapped: Record<string, string> = {}): Vocabulary {
  const id = JSON.stringify(mapped);
  const words = vocabularies.get(id) ?? {
    case: new Words('', mapped),
    assertion: new Words('assertion.', mapped),
    type: new Words('type.', mapped),
  };
  vocabularies.set(id, words);
  return words;
}
