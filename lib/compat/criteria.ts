import { Command } from '@commander-js/extra-typings';
import { CODE, printLine, runCommand } from '../cli/conventions.ts';
import { refuse } from '../model/problem.ts';
import { parseJson } from '../system/documents.ts';
import { readText } from '../system/text.ts';
import { criteriaFromReport } from './aggregate.ts';

export function run(args: string[]): Promise<number> {
  const command = new Command('skill_lab_criteria_from_validate_report')
    .argument('<validate.json>')
    .argument('<run_id>')
    .argument('<skill_name>');
  return runCommand(command, args, () => {
    const [file, runId, skillName] = command.processedArgs;
    if (!file || !runId || !skillName)
      refuse('USAGE', null, 'An argument is empty.', 'Give <validate.json> <run_id> <skill_name>.');
    printLine(criteriaFromReport(parseJson(readText(file), file), runId, skillName));
    return CODE.ok;
  });
}
