import { Command } from '@commander-js/extra-typings';
import { calibrate } from '../commands/calibrate/calibrate.ts';
import { caseNames } from '../model/case-name.ts';
import { renderCalibration } from '../report/calibration.ts';
import { plural } from '../system/text.ts';
import { resolveRequest } from '../target/project-file.ts';
import { withContext } from './context.ts';
import { EXIT } from './exit-code.ts';
import { sharedFlag } from './flags.ts';
import { deliver } from './json-flag.ts';
import { tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';

export async function run(args: string[]): Promise<number> {
  const command = new Command('calibrate')
    .argument('[run]', 'an id, a folder or "latest"', 'latest')
    .option('--judge-model <model>', 'the second judge (default: opus, or sonnet if the first was opus)')
    .option('--labels <file>', 'your own verdicts, to measure both judges against')
    .addOption(sharedFlag('maxCostUsd', 'stop at this cost; running it again carries on'))
    .addOption(sharedFlag('concurrency', 'trials graded at once'))
    .addOption(sharedFlag('claude'))
    .addOption(sharedFlag('codex'))
    .addOption(sharedFlag('store'))
    .option('--json', 'print JSON');
  const flags = parse(command, args, "Tests a run's judge on its stored trials, with no new trial.").opts();
  const { maxCostUsd } = resolveRequest('calibrate', flags).options;
  return withContext(flags, async (context) => {
    const onPlan = (calls: number): void =>
      tell(`Plan: no trial, and about ${plural(calls, 'judge call')}, less those already stored.`);
    const folder = context.store.findRun(command.processedArgs[0]);
    const found = await calibrate(folder, { ...flags, maxCostUsd }, context, onPlan);
    deliver(flags.json, found, () =>
      renderCalibration(found, caseNames(folder.scorecard().cases), terminalOf('stdout')),
    );
    return found.complete ? EXIT.pass : EXIT.unmeasured;
  });
}
