import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { COMMANDER_OUTPUT } from './output.ts';

/** Parses a command's arguments. On `--help` or a usage error it throws a CommanderError, having printed what it must. */
export function parse<C extends CommandUnknownOpts>(command: C, args: string[], description: string): C {
  for (const each of [command, ...command.commands]) each.configureOutput(COMMANDER_OUTPUT);
  command
    .name(`skill-lab ${command.name()}`)
    .description(description)
    .exitOverride()
    .showHelpAfterError(`Run \`${command.name()} --help\` for its flags.`)
    .parse(args, { from: 'user' });
  return command;
}

/** Writes out each flag given by an unambiguous prefix, as the two test runners have always allowed. */
export function expandPrefixes(command: CommandUnknownOpts, args: string[], preferred: string[]): string[] {
  const all = ['--help', ...command.options.flatMap(({ long }) => long ?? [])];
  return args.map((arg) => {
    const [, flag, value = ''] = /^(--[\w-]+)(=.*)?$/s.exec(arg) ?? [];
    if (!flag || all.includes(flag)) return arg;
    // The runner's own flags come first, so that a flag of ours cannot make a working prefix ambiguous.
    const matches = [preferred, all]
      .map((flags) => flags.filter((each) => each.startsWith(flag)))
      .find((each) => each.length > 0);
    return matches?.length === 1 ? matches[0] + value : arg;
  });
}
