import type { Scorecard } from '../model/scorecard.ts';
import { shellQuote } from '../system/paths.ts';

/** The command that finishes a run which stopped early. After a budget stop it has a limit that should suffice. */
export function resumeCommand(
  { run_id, flags, stop }: Pick<Scorecard, 'run_id' | 'flags' | 'stop'>,
  command = 'evaluate',
): string {
  const store = flags.indexOf('--store');
  return [
    ...['skill-lab', command, '--resume', run_id],
    ...(store < 0 ? [] : flags.slice(store, store + 2)),
    ...(stop?.needed_usd ? ['--max-cost-usd', String(stop.needed_usd)] : []),
  ]
    .map(shellQuote)
    .join(' ');
}
