import { Command, Option } from '@commander-js/extra-typings';
import { renderStatus, renderStatusMarkdown } from '../report/status.ts';
import { userHistory } from '../runs/hosts.ts';
import { statusOf } from '../runs/status/status.ts';
import { currentCaller } from '../system/caller.ts';
import { quietContext } from './context.ts';
import { EXIT } from './exit-code.ts';
import { sharedFlag } from './flags.ts';
import { deliver } from './json-flag.ts';
import { terminalOf } from './output.ts';
import { parse } from './parse.ts';

export async function run(args: string[]): Promise<number> {
  const command = new Command('status')
    .argument('[path...]', 'a skill, agent, plugin or marketplace, or a folder above them (default: .)')
    .addOption(sharedFlag('store'))
    .option('--usage', "count each skill's uses in your own Claude Code history, which is only read")
    .option('--json', 'print JSON')
    .addOption(new Option('--markdown', 'print the table as Markdown, for a README').conflicts('json'));
  const description =
    'Lists each skill and agent with its last result, and whether that still stands. It is free, and runs nothing.';
  const flags = parse(command, args, description).opts();
  const history = flags.usage && userHistory(currentCaller());
  const status = await statusOf(command.processedArgs[0], quietContext(flags), history);
  const render = flags.markdown ? renderStatusMarkdown : renderStatus;
  deliver(flags.json, status, () => render(status, terminalOf('stdout')));
  return EXIT.pass;
}
