import { Command, Option } from '@commander-js/extra-typings';
import { type Options, rowsOf } from '../model/option-table.ts';
import { optionsWhere } from '../model/request.ts';
import { inert } from '../report/terminal-text.ts';
import { flagsFor } from './flags.ts';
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
  let model: string | undefined;
  command.on('option:model', (text: string) => {
    if (model !== undefined && model !== text)
      tell(inert(`warning: --model ${text} replaces --model ${model}. To run on both, use --models ${model},${text}.`));
    model = text;
  });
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
