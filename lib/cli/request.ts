import { Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import * as z from 'zod';
import { keyOf, type OptionName, type Options, type Row, rowsOf } from '../model/option-table.ts';
import { optionsWhere } from '../model/request.ts';
import { inert } from '../report/terminal-text.ts';
import { tell } from './output.ts';

/** A command with a flag for each of its rows in the table of options. `--help` leaves out the rarer ones. */
export function commandFor(name: string): Command {
  const command = new Command(name);
  const rare = new Set<unknown>();
  for (const [option, row] of rowsOf(name))
    for (const flag of flagsFor(option, row)) {
      command.addOption(flag.helpGroup(row.group));
      if (!row.everyday || flag.negate) rare.add(flag);
    }
  const helpAll = new Option('--help-all', 'show every flag').helpGroup('Options:');
  return command
    .addOption(helpAll)
    .on('option:help-all', () => command.configureHelp({}).help())
    .configureHelp({
      visibleOptions: ({ options }) => [
        ...options.filter((each) => !each.hidden && !rare.has(each) && each !== helpAll),
        helpAll,
      ],
      groupItems: (_all, visible) => new Map(visible.length > 0 ? [['Options:', visible]] : []),
    });
}

/** The options that were typed. */
export function givenTo(command: { opts(): object; getOptionValueSource(name: string): unknown }): Options {
  return optionsWhere(command.opts(), (_, name) => command.getOptionValueSource(name) === 'cli');
}

function flagsFor(name: OptionName, row: Row): Option[] {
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
  return [flag.argParser((text, earlier: unknown) => readValue(name, row, text, earlier)) as Option];
}

function readValue(name: OptionName, { value, split }: Row, text: string, earlier: unknown): unknown {
  if (name === 'model' && earlier !== undefined && earlier !== text)
    tell(
      inert(`warning: --model ${text} replaces --model ${earlier}. To run on both, use --models ${earlier},${text}.`),
    );
  const list = [...new Set([earlier ?? [], split ? (text.match(split) ?? []) : text].flat())];
  const number = text.trim() === '' ? Number.NaN : Number(text);
  const read = value.safeParse(value instanceof z.ZodArray ? list : value instanceof z.ZodNumber ? number : text);
  if (!read.success) throw new InvalidArgumentError(`${read.error.issues[0]?.message}.`);
  return read.data;
}
