import { Command } from '@commander-js/extra-typings';
import { type Created, createAgent, createSkill } from '../commands/create.ts';
import { inert } from '../report/terminal-text.ts';
import { displayPath, shellQuote } from '../system/paths.ts';
import { EXIT } from './exit-code.ts';
import { repeated, toolRules } from './flags.ts';
import { draftsIn, fromOption, pathLines, request, warnIfIgnored } from './init.ts';
import { print, printJson } from './output.ts';
import { parse } from './parse.ts';

function partCommand(kind: string) {
  return new Command(kind)
    .exitOverride()
    .argument('<name>', 'lower-case letters, digits and hyphens')
    .requiredOption('--description <text>', 'what it does, and when to use it')
    .option(
      '--plugin <dir>',
      'its plugin, which is started if need be (default: the one that you are in, else .claude)',
    )
    .option('--json', 'print JSON');
}

function show(created: Created, json: boolean | undefined): void {
  const lines = [
    ...pathLines(created),
    '',
    'Its steps are general: make them say how this job is done. Then:',
    '',
    `  skill-lab evaluate ${inert(shellQuote(displayPath(created.target)))}`,
  ];
  if (json) printJson(created);
  else print(lines.join('\n'));
}

export async function run(args: string[]): Promise<number> {
  let finished: Promise<void> | undefined;
  const done = (creation: Created | Promise<Created>, json: boolean | undefined): void => {
    finished = Promise.resolve(creation).then((created) => {
      show(created, json);
      return warnIfIgnored(created.written);
    });
  };
  const skill = partCommand('skill')
    .description('a skill, with three starter cases')
    .option('--direct <prompt>', 'a request that asks for the work by name', request)
    .option('--symptom <prompt>', "a request that gives only the user's situation", request)
    .option('--control <prompt>', 'a request that the skill must stay out of', request)
    .addOption(fromOption())
    .action((name, flags) => done(createSkill({ ...flags, name, drafts: draftsIn(flags.from) }), flags.json));
  const agent = partCommand('agent')
    .description('an agent, with a first test')
    .option('--tools <tools...>', 'what it may use (default: Read, Glob, Grep)', toolRules)
    .option('--prompt <text>', 'the task in its test', request)
    .option('--expect <text>', 'something that a good answer does; repeatable', repeated)
    .action((name, flags) => done(createAgent({ ...flags, name }), flags.json));
  const command = new Command('create').addCommand(skill).addCommand(agent);
  parse(command, args, 'Writes a new skill or agent, with a test. Nothing is overwritten.');
  await finished;
  return EXIT.pass;
}
