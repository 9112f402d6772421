import { printParseErrorCode, visit } from 'jsonc-parser';

/** The line of a value, or of its key if it has one, and the same for the values inside it. */
export interface Outline {
  line: number;
  children?: Map<PropertyKey, Outline>;
}

/** A key that its object already holds, at the line of the repeat. */
export interface DuplicateKey {
  key: string;
  line: number;
}

export interface OutlineOptions {
  maxDepth: number;
  onTooDeep(line: number): never;
  onError(cause: string, line: number): never;
}

/** Tells what `JSON.parse` does not: where each value stands, and which keys it would overwrite. */
export function outlineJson(text: string, options: OutlineOptions): { outline: Outline; duplicates: DuplicateKey[] } {
  const outline: Outline = { line: 1 };
  const duplicates: DuplicateKey[] = [];
  const open: Map<PropertyKey, Outline>[] = [];
  let keyed: Outline | undefined = outline;

  const valueAt = (row: number): Outline => {
    const value = keyed ?? { line: row + 1 };
    const siblings = open.at(-1);
    if (!keyed) siblings?.set(siblings.size, value);
    keyed = undefined;
    return value;
  };
  const begin = (_offset: number, _length: number, row: number): void => {
    if (open.length >= options.maxDepth) options.onTooDeep(row + 1);
    const children = new Map<PropertyKey, Outline>();
    valueAt(row).children = children;
    open.push(children);
  };
  const end = (): void => void open.pop();

  visit(
    text,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: end,
      onArrayEnd: end,
      onLiteralValue: (_value, _offset, _length, row) => void valueAt(row),
      onObjectProperty: (key, _offset, _length, row) => {
        keyed = { line: row + 1 };
        if (open.at(-1)?.has(key)) duplicates.push({ key, line: keyed.line });
        open.at(-1)?.set(key, keyed);
      },
      onError: (code, _offset, _length, row) => {
        const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
        // Text that stops short is faulted at its last line with anything on it.
        options.onError(cause.toLowerCase(), Math.min(row + 1, text.trimEnd().split('\n').length));
      },
    },
    { disallowComments: true, allowTrailingComma: false },
  );
  return { outline, duplicates };
}

/** The line of the value at `path`, or of the nearest one above it that exists. */
export function lineIn(outline: Outline, [key, ...rest]: readonly PropertyKey[]): number {
  const child = key === undefined ? undefined : outline.children?.get(key);
  return child ? lineIn(child, rest) : outline.line;
}
