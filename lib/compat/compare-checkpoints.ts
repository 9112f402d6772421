import { Command } from '@commander-js/extra-typings';
import * as z from 'zod';
import { CODE, printLine, runCommand } from '../cli/conventions.ts';
import { tell } from '../cli/output.ts';
import { type Checkpoint, chooseCheckpoint } from '../score/checkpoints.ts';
import { checked, isRecord, parseJson, valueAt } from '../system/documents.ts';
import { readText } from '../system/text.ts';

const checkpointsSchema = z.array(z.looseObject({ score: z.number().min(0).max(1), hard_gates_passed: z.boolean() }));

export function run(args: string[]): Promise<number> {
  const command = new Command('skill-lab compare')
    .usage('<checkpoints.json> | <old run> <new run>')
    .description('Chooses the best checkpoint whose hard gates passed. Exits 1 if there is none.')
    .argument('<checkpoints.json>', 'an array of checkpoints, or {"checkpoints": […]}')
    .option('--json', 'print JSON, as it does anyway');
  return runCommand(command, args, () => {
    const choice = chooseCheckpoint(readCheckpoints(command.processedArgs[0]));
    printLine(choice);
    return choice.selected ? CODE.ok : CODE.failed;
  });
}

/** The entries as they were written, since the winner is printed unchanged. */
function readCheckpoints(file: string): Checkpoint[] {
  const document = parseJson(readText(file), file);
  const base = isRecord(document.value) ? ['checkpoints'] : [];
  if (base.length > 0 && valueAt(document.value, base) == null) {
    tell('The file has no "checkpoints". To compare two scorecards, use `skill-lab compare <run> <run>`.');
    return [];
  }
  checked(checkpointsSchema, document, base);
  return valueAt(document.value, base) as Checkpoint[];
}
