import { Command } from '@commander-js/extra-typings';
import { compareStored } from '../commands/compare.ts';
import { caseNames } from '../model/case-name.ts';
import { renderRunComparison } from '../report/terminal-runs.ts';
import { resolveRequest } from '../target/project-file.ts';
import { comparisonExitCode, EXIT } from './exit-code.ts';
import { sharedFlag } from './flags.ts';
import { deliver } from './json-flag.ts';
import { terminalOf } from './output.ts';
import { parse } from './parse.ts';

export async function run(args: string[]): Promise<number> {
  const command = parse(
    new Command('compare')
      .argument('<old>', "the earlier run's id or folder")
      .argument('<new>', "the later run's id or folder, or `latest`")
      .addOption(sharedFlag('minDelta', '0.1 demands a gain of 10 points, and -0.1 rules out a loss of more than 10'))
      .option('--json', 'print JSON')
      .addOption(sharedFlag('store')),
    args,
    'Says whether one stored run is better or worse than another. It costs nothing. ' +
      'Given one checkpoints.json in place of two runs, it chooses the best checkpoint.',
  );
  const flags = command.opts();
  const { result, cards } = compareStored(resolveRequest('compare', { ...flags, paths: [...command.processedArgs] }));
  const names = new Map(cards.flatMap(({ cases }) => [...caseNames(cases)]));
  deliver(flags.json, result, () => renderRunComparison(result, names, terminalOf('stdout')));
  return result.broken_hooks.length > 0 ? EXIT.fail : comparisonExitCode(result.comparison);
}
