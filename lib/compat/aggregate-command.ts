import { dirname } from 'node:path';
import { Command } from '@commander-js/extra-typings';
import { CODE, printLine, runCommand } from '../cli/conventions.ts';
import { print } from '../cli/output.ts';
import { refuse } from '../model/problem.ts';
import { writeAtomic } from '../system/files.ts';
import { isDirectory } from '../system/paths.ts';
import { aggregate } from './aggregate.ts';

export function run(args: string[]): Promise<number> {
  const command = new Command('skill-lab aggregate')
    .description('Totals criteria into a scorecard. Exits 0 if the hard gates passed, else 1.')
    .argument('<criteria.json>', "criteria, an evaluator's reply, or what `validate --json` printed")
    .option('--out <file>', 'write the scorecard to a file');
  return runCommand(command, args, () => deliverAggregate(command.processedArgs[0], command.opts().out));
}

export function deliverAggregate(file: string, out: string | undefined): number {
  const card = aggregate(file);
  if (out === undefined) printLine(card);
  else {
    if (!isDirectory(dirname(out)))
      refuse('PATH_MISSING', { file: dirname(out) }, 'There is no such directory.', 'Create it first.');
    writeAtomic(out, `${JSON.stringify(card)}\n`);
    print(`wrote ${out}`);
  }
  return card.hard_gates_passed ? CODE.ok : CODE.failed;
}
