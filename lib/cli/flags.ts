import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import * as z from 'zod';
import { keyOf, OPTIONS, type OptionName, type Options, type Row } from '../model/option-table.ts';
import { absolute } from '../system/paths.ts';

/** A flag of the table of options, for a command that declares its own. */
export function sharedFlag<Name extends OptionName>(name: Name, help?: string) {
  const row: Row = OPTIONS[name];
  const flag = flagsFor(name, { ...row, help: help ?? row.help, file: 'never' })[0] as Option;
  // A bare name is left to be looked up on PATH.
  if (row.path === 'program') flag.argParser((path) => (/[\\/]/.test(path) ? absolute(path) : path));
  return flag as unknown as Option<`--${Name} <value>`, undefined, undefined, NonNullable<Options[Name]>>;
}

/** Reads a flag's value by its schema. A list adds to the `earlier` one. */
export function parserOf<Value extends z.ZodType>(value: Value, split?: RegExp) {
  return (text: string, earlier: unknown): z.infer<Value> => {
    const list = [...new Set([earlier ?? [], split ? (text.match(split) ?? []) : text].flat())];
    const number = text.trim() === '' ? Number.NaN : Number(text);
    const read = value.safeParse(value instanceof z.ZodArray ? list : value instanceof z.ZodNumber ? number : text);
    if (!read.success) throw new InvalidArgumentError(`${read.error.issues[0]?.message}.`);
    return read.data;
  };
}

export function repeated(value: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), value];
}

export function flagsFor(name: OptionName, row: Row): Option[] {
  const { value, arg, help, short, on, undo, file } = row;
  if (!help) return [];
  const [yes, no] = [`--${keyOf(name)}`, `--no-${keyOf(name)}`];
  if (!arg) {
    // The other form lets a flag win over the project file.
    const other = file === 'never' ? [] : [new Option(on ? yes : no, undo).hideHelp(!undo)];
    return [...other, new Option(on ? no : yes, help)] as Option[];
  }
  const flag = new Option(`${short ? `${short}, ` : ''}${yes} ${arg}`, help);
  if (value instanceof z.ZodEnum) return [flag.choices(value.options as string[]) as Option];
  return [flag.argParser(parserOf(value, row.split)) as Option];
}
