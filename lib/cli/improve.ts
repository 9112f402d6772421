import { renderImprovement, renderImprovePlan } from '../report/improvement.ts';
import { forecastImprovement, improve } from '../search/improve/improve.ts';
import { improveState } from '../search/improve/stored.ts';
import { absolute } from '../system/paths.ts';
import { repeated } from './flags.ts';
import { parse } from './parse.ts';
import { runSearchCommand, searchCommand } from './search.ts';

export async function run(args: string[]): Promise<number> {
  const command = searchCommand('improve')
    .option('--labels <file>', 'your notes on cases and trials, for the model that proposes edits', absolute)
    .optionsGroup('The trials:')
    .option('--suite <path>', 'a suite or case (default: all in the plugin); repeatable', repeated)
    .option('--case <glob>', 'only cases with a name or id; repeatable', repeated)
    .option('--judge-model <model>', 'the model that grades');
  const flags = parse(command, args, "Searches for small edits to a skill's text that fix its failing cases.").opts();
  return runSearchCommand(
    {
      name: 'improve',
      settings: (shared) => ({ ...shared, labels: flags.labels }),
      options: { paths: flags.suite?.map(absolute), cases: flags.case, judgeModel: flags.judgeModel },
      settingsOf: (resumed) => improveState.read(resumed).settings,
      forecast: forecastImprovement,
      search: improve,
      renderPlan: renderImprovePlan,
      render: renderImprovement,
    },
    command.args,
    flags,
  );
}
