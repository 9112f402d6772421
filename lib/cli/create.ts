import { Command } from '@commander-js/extra-typings';
import { type Created, createAgent, createSkill } from '../commands/create.ts';
import { OPTIONS, TOOL_RULE } from '../model/option-table.ts';
import { commandLine } from '../report/commands.ts';
import { paragraphs } from '../report/terminal-text.ts';
import { displayPath } from '../system/paths.ts';
import { EXIT } from './exit-code.ts';
import { parserOf, repeated } from './flags.ts';
import { draftsIn, pathLines, request, warnIfIgnored, withStarterFlags } from './init.ts';
import { deliver } from './json-flag.ts';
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

export async function run(args: string[]): Promise<number> {
  let created: Created | Promise<Created> | undefined;
  let json: true | undefined;
  const skill = withStarterFlags(partCommand('skill'))
    .description('a skill, with three starter cases')
    .action((name, flags) => {
      [created, json] = [createSkill({ ...flags, name, drafts: draftsIn(flags.from) }), flags.json];
    });
  const agent = partCommand('agent')
    .description('an agent, with a first test')
    .option(
      '--tools <tools...>',
      'what it may use (default: Read, Glob, Grep)',
      parserOf(OPTIONS.allowTools.value, TOOL_RULE),
    )
    .option('--prompt <text>', 'the task in its test', request)
    .option('--expect <text>', 'something that a good answer does; repeatable', repeated)
    .action((name, flags) => {
      [created, json] = [createAgent({ ...flags, name }), flags.json];
    });
  const command = new Command('create').addCommand(skill).addCommand(agent);
  parse(command, args, 'Writes a new skill or agent, with a test. Nothing is overwritten.');
  // Commander has run one of the actions, or thrown.
  const result = (await created) as Created;
  const advice = 'Its steps are general: make them say how this job is done. Then:';
  const next = `  ${commandLine('evaluate', displayPath(result.target))}`;
  deliver(json, result, () => paragraphs([pathLines(result), advice, next]));
  await warnIfIgnored(result.written);
  return EXIT.pass;
}
