import { renderTunePlan, renderTuning } from '../report/tuning.ts';
import { oneLine } from '../search/tune/edit.ts';
import { forecastTuning, tune, tuneState } from '../search/tune/tune.ts';
import { absolute } from '../system/paths.ts';
import { repeated, wholeNumberIn } from './flags.ts';
import { parse } from './parse.ts';
import { runSearchCommand, searchCommand } from './search.ts';

/** Claude Code cuts a listed description here. */
const LONGEST_LISTED = 1536;

export async function run(args: string[]): Promise<number> {
  const command = searchCommand('tune')
    .option('--candidate <text>', 'test your own description, and ask the model for none; repeatable', repeated)
    .option('--max-chars <n>', 'the longest description to try', wholeNumberIn(1, LONGEST_LISTED), 600)
    .option('--probes <path>', 'a probe file or folder (default: all in the plugin); repeatable', repeated);
  const flags = parse(command, args, 'Searches for a description with which a skill triggers better.').opts();
  return runSearchCommand(
    {
      name: 'tune',
      settings: (shared) => ({ ...shared, maxChars: flags.maxChars, candidates: flags.candidate?.map(oneLine) ?? [] }),
      options: { paths: flags.probes?.map(absolute) },
      settingsOf: (resumed) => tuneState.read(resumed).settings,
      forecast: forecastTuning,
      search: tune,
      renderPlan: renderTunePlan,
      render: renderTuning,
    },
    command.args,
    flags,
  );
}
