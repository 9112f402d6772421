import { Command } from '@commander-js/extra-typings';
import { calibrate } from '../commands/calibrate/calibrate.ts';
import { renderCalibration } from '../report/calibration.ts';
import { caseLabels } from '../report/format.ts';
import { plural } from '../system/text.ts';
import { resolveRequest } from '../target/project-file.ts';
import { withContext } from './context.ts';
import { EXIT } from './exit-code.ts';
import { numberIn, wholeNumberIn } from './flags.ts';
import { CLAUDE_FLAG, CODEX_FLAG } from './host-flags.ts';
import { print, printJson, tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';

export async function run(args: string[]): Promise<number> {
  const command = new Command('calibrate')
    .argument('[run]', 'an id, a folder or "latest"', 'latest')
    .option('--judge-model <model>', 'the second judge (default: opus, or sonnet if the first was opus)')
    .option('--labels <file>', 'your own verdicts, to measure both judges against')
    .option('--max-cost-usd <usd>', 'stop at this cost; running it again carries on', numberIn(0, 1_000_000))
    .option('-j, --concurrency <n>', 'trials graded at once', wholeNumberIn(1, 1000))
    .option(...CLAUDE_FLAG)
    .option(...CODEX_FLAG)
    .option('--store <dir>', 'where trials and runs are kept (default: .skill-lab at the project root)')
    .option('--json', 'print JSON');
  const flags = parse(command, args, "Tests a run's judge on its stored trials, with no new trial.").opts();
  const { maxCostUsd } = resolveRequest('calibrate', flags).options;
  return withContext(flags, async (context) => {
    const onPlan = (calls: number): void =>
      tell(`Plan: no trial, and about ${plural(calls, 'judge call')}, less those already stored.`);
    const folder = context.store.findRun(command.processedArgs[0]);
    const found = await calibrate(folder, { ...flags, maxCostUsd }, context, onPlan);
    if (flags.json) printJson(found);
    else print(renderCalibration(found, caseLabels(folder.scorecard().cases), terminalOf('stdout')));
    return found.complete ? EXIT.pass : EXIT.unmeasured;
  });
}
