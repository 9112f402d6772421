import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { capture } from '../commands/capture/capture.ts';
import { whole } from '../model/option-table.ts';
import { renderCapture } from '../report/capture.ts';
import { pastConversation } from '../runs/hosts.ts';
import { currentCaller } from '../system/caller.ts';
import { absolute } from '../system/paths.ts';
import { EXIT } from './exit-code.ts';
import { parserOf, repeated } from './flags.ts';
import { deliver } from './json-flag.ts';
import { terminalOf } from './output.ts';
import { parse } from './parse.ts';

function caseName(text: string): string {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,63}$/u.test(text))
    throw new InvalidArgumentError('Give up to 64 letters, digits and hyphens, such as totals-in-euros.');
  if (/^(results|mocks|fixtures|files|node_modules)$/i.test(text))
    throw new InvalidArgumentError('A folder of that name is not read as a case. Choose another.');
  return text;
}

function expectation(text: string, earlier: string[] | undefined): string[] {
  if (text.trim() === '') throw new InvalidArgumentError('Say what should have happened.');
  return repeated(text, earlier);
}

export async function run(args: string[]): Promise<number> {
  const turn = parserOf(whole(1, 100_000));
  const command = new Command('capture')
    .argument('<conversation>', "`latest` for this folder, an id in Claude Code's history, or a history file")
    .requiredOption('--name <name>', "the case's name", caseName)
    .option('--expect <text...>', 'what should have happened; each text is one check. Needed to write', expectation)
    .option('--plugin <dir>', 'the plugin or skill that gets the case (default: the one that was used)', absolute)
    .option('--skill <name>', 'the skill that should have done the work (default: the last that loaded)')
    .option('--unwanted', 'the skill should not have loaded')
    .option('--from <turn>', 'the first of your turns to keep', turn)
    .option('--to <turn>', 'the last to keep: the one whose reply went wrong', turn)
    .option('--include <glob>', "more files to copy, from the conversation's folder; repeatable", repeated)
    .option('--siblings <file>', 'drafts of other tasks with the same fault, to write as held-out cases', absolute)
    .option('--dry-run', 'list what would be copied, and write nothing')
    .option('--json', 'print JSON');
  const description =
    'Writes a case from a conversation that went wrong: your words, and the files as they then were. Nothing is overwritten.';
  const { json, ...request } = parse(command, args, description).opts();
  const caller = currentCaller();
  const result = await capture(pastConversation(command.processedArgs[0], caller), request, caller);
  deliver(json, result, () => renderCapture(result, caller.cwd, terminalOf('stdout')));
  return EXIT.pass;
}
