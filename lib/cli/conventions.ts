import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { isSystemError, messageOf, UserError } from '../model/problem.ts';
import { COMMANDER_OUTPUT, print, tell } from './output.ts';

/** The exit codes that callers of Skill Lab's own commands have always had. */
export const CODE = { ok: 0, failed: 1, usage: 2 } as const;

/** Runs a command by those conventions: `ERROR:` and 1 for what cannot be used, the usage and 2 for a missing argument. */
export async function runCommand(
  command: CommandUnknownOpts,
  args: string[],
  action: () => number | Promise<number>,
): Promise<number> {
  try {
    command.exitOverride().configureOutput({ ...COMMANDER_OUTPUT, outputError: () => {} });
    command.parse(args, { from: 'user' });
    return await action();
  } catch (error) {
    const code = error instanceof Error && 'code' in error ? String(error.code) : '';
    if (code === 'commander.helpDisplayed') return CODE.ok;
    if (code === 'commander.missingArgument') return usage(command);
    if (error instanceof UserError) {
      const [{ placeOf }, { inert }] = await Promise.all([
        import('../report/problems.ts'),
        import('../report/terminal-text.ts'),
      ]);
      for (const each of error.problems)
        tell(inert(`ERROR: ${each.file ? `${placeOf(each)}: ` : ''}${each.message} ${each.fix}`));
    } else if (code.startsWith('commander.') || isSystemError(error)) {
      tell(`ERROR: ${messageOf(error).replace(/^error: /, '')}`);
    } else throw error;
    return CODE.failed;
  }
}

export function usage(command: CommandUnknownOpts): number {
  tell(command.helpInformation().trimEnd());
  return CODE.usage;
}

export function printLine(value: unknown): void {
  print(JSON.stringify(value));
}
