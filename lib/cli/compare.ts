import { Command } from '@commander-js/extra-typings';
import { compareStored } from '../commands/compare.ts';
import type { RunComparison } from '../model/comparison.ts';
import { caseLabels } from '../report/format.ts';
import { renderRunComparison } from '../report/terminal-runs.ts';
import { resolveRequest } from '../target/project-file.ts';
import { comparisonExitCode, EXIT } from './exit-code.ts';
import { numberIn } from './flags.ts';
import { print, printJson, terminalOf } from './output.ts';
import { parse } from './parse.ts';

export async function run(args: string[]): Promise<number> {
  const command = parse(
    new Command('compare')
      .argument('<old>', "the earlier run's id or folder")
      .argument('<new>', "the later run's id or folder, or `latest`")
      .option(
        '--min-delta <-1..1>',
        '0.1 demands a gain of 10 points, and -0.1 rules out a loss of more than 10',
        numberIn(-1, 1),
      )
      .option('--json', 'print JSON')
      .option('--store <dir>', 'where trials and runs are kept (default: .skill-lab at the project root)'),
    args,
    'Says whether one stored run is better or worse than another. It costs nothing. ' +
      'Given one checkpoints.json in place of two runs, it chooses the best checkpoint.',
  );
  const flags = command.opts();
  const { result, cards } = compareStored(resolveRequest('compare', { ...flags, paths: [...command.processedArgs] }));
  const names = new Map(cards.flatMap(({ cases }) => [...caseLabels(cases)]));
  if (flags.json) printJson(result);
  else print(renderRunComparison(result, names, terminalOf('stdout')));
  return exitCodeOfRuns(result);
}

function exitCodeOfRuns({ comparison, broken_hooks }: RunComparison): number {
  return broken_hooks.length > 0 ? EXIT.fail : comparisonExitCode(comparison);
}
