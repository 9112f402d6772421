import * as z from 'zod';
import { keyOf, type OptionName, type Options, ROWS, type Row, rowsOf } from './option-table.ts';

/** One way to write an option outside the command line. */
export interface Key {
  key: string;
  name: OptionName;
  row: Row;
  /** The `no-` form of a switch, whose value is turned round. */
  negated: boolean;
}

function keysFor(rows: [OptionName, Row][], spell: (key: string) => string): Key[] {
  return rows.flatMap(([name, row]) => [
    { key: spell(keyOf(name)), name, row, negated: false },
    ...(row.on ? [{ key: spell(`no-${keyOf(name)}`), name, row, negated: true }] : []),
  ]);
}

/** The long flags as they are typed. Those that the file may not hold are here too, to be refused by name. */
export const FILE_KEYS = keysFor(ROWS, (key) => key);

/** The long flags in camelCase. */
export function libraryKeys(command: string): Key[] {
  return keysFor(rowsOf(command), (key) => key.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase()));
}

/** A list may be written as its one word. */
export function schemaFor(keys: Key[]): z.ZodObject {
  const fields = keys.map(({ key, negated, row: { value, help, undo, on } }) => {
    const field = (
      value instanceof z.ZodArray ? z.union([value, z.string()], 'Give a word, or a list of words') : value
    ).optional();
    const description = on && !negated ? undo : help;
    return [key, description ? field.describe(description) : field];
  });
  return z.strictObject(Object.fromEntries(fields));
}

/** What the project file holds beside options. */
export const PROJECT_KEYS = {
  keys: z
    .record(z.string(), z.string())
    .nullish()
    .describe("what the suites' own keys and assertion types mean: a meaning of the manual's table, or remark"),
};

/** The options that values of that schema stand for. */
export function optionsFrom(values: Record<string, unknown>, keys: Key[]): Options {
  const entries = keys.flatMap(({ key, name, negated, row: { value, split } }): [string, unknown][] => {
    const given = values[key];
    if (given === undefined) return [];
    if (!(value instanceof z.ZodArray)) return [[name, negated ? !given : given]];
    const list = ([given].flat() as string[]).flatMap((each) => (split ? (each.match(split) ?? []) : each));
    return list.length > 0 || name !== 'models' ? [[name, [...new Set(list)]]] : [];
  });
  return Object.fromEntries(entries);
}

/** The lines of skill-lab.yaml that say these options. Those that it may not hold are left out. */
export function fileLines(options: Options): string[] {
  const scalar = (value: unknown): string =>
    typeof value === 'string' && /^[a-z][\w.=/-]*$/i.test(value) ? value : JSON.stringify(value);
  return ROWS.flatMap(([name, { file }]) => {
    const value = options[name];
    if (value === undefined || file === 'never') return [];
    return `${keyOf(name)}: ${Array.isArray(value) ? `[${value.map(scalar).join(', ')}]` : scalar(value)}`;
  });
}
