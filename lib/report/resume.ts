import type { Scorecard } from '../model/scorecard.ts';
import { commandLine, storeFlags } from './commands.ts';

/** The command that finishes a run which stopped early. After a budget stop it has a limit that should suffice. */
export function resumeCommand(
  { run_id, flags, stop }: Pick<Scorecard, 'run_id' | 'flags' | 'stop'>,
  command = 'evaluate',
): string {
  const limit = stop?.needed_usd ? ['--max-cost-usd', String(stop.needed_usd)] : [];
  return commandLine(command, '--resume', run_id, ...storeFlags({ flags }), ...limit);
}
