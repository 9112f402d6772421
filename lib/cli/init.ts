import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { initSuite } from '../commands/init.ts';
import { inert, wrap } from '../report/terminal-text.ts';
import { displayPath, shellQuote } from '../system/paths.ts';
import { EXIT } from './exit-code.ts';
import { print, printJson, terminalOf } from './output.ts';
import { parse } from './parse.ts';

export function request(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('Give the words that a user would type.');
  return text;
}

export function run(args: string[]): Promise<number> {
  const command = new Command('init')
    .argument('<skill>', "a skill's folder, or its name in the plugin that you are in")
    .option('--direct <prompt>', 'a request that asks for the work by name', request)
    .option('--symptom <prompt>', "a request that gives only the user's situation", request)
    .option('--control <prompt>', 'a request that the skill must stay out of', request)
    .option('--json', 'print JSON');
  const description =
    'Writes three cases that both skill-lab and `claude plugin eval` can run. A prompt that you do not give is drafted from the description. Nothing is overwritten.';
  const { json, ...prompts } = parse(command, args, description).opts();
  const result = initSuite(command.processedArgs[0], prompts);
  if (json) {
    printJson(result);
    return Promise.resolve(EXIT.pass);
  }
  const terminal = terminalOf(process.stdout);
  const drafted = result.cases.some(({ kind, written }) => written && kind !== 'control' && !prompts[kind]);
  const edit = [
    ...(drafted ? ['The prompts are drafts from the description: rewrite each prompt.md as a user would ask.'] : []),
    'Say in graders/helps.md what only a good reply does. Then:',
  ];
  const anyWritten = result.cases.some(({ written }) => written);
  const lines = [
    ...result.cases.map(({ dir, written }) => wrap(terminal, `${written ? 'Wrote' : 'Kept '} ${displayPath(dir)}`, 0)),
    '',
    wrap(terminal, anyWritten ? edit.join(' ') : 'These were already there, so nothing was changed. To run them:', 0),
    '',
    `  ${inert(`skill-lab evaluate ${shellQuote(displayPath(result.root))} --tag ${shellQuote(result.skill)}`)}`,
  ];
  print(lines.join('\n'));
  return Promise.resolve(EXIT.pass);
}
