import { Command, Option } from '@commander-js/extra-typings';
import { audit, foldAudit, JUDGEMENTS_FILE } from '../commands/audit/audit.ts';
import { refuse } from '../model/problem.ts';
import { renderAudit } from '../report/audit.ts';
import { Store } from '../store/store.ts';
import { absolute, displayPath } from '../system/paths.ts';
import { tellProblems } from './errors.ts';
import { EXIT } from './exit-code.ts';
import { deliver } from './json-flag.ts';
import { terminalOf } from './output.ts';
import { parse } from './parse.ts';

export async function run(args: string[]): Promise<number> {
  const command = new Command('audit')
    .argument('[target...]', 'a path, a name, or `all` for everything below this folder')
    .addOption(new Option('--kind <kind>', 'only skills, or only agents').choices(['skill', 'agent'] as const))
    .addOption(
      new Option('--preset <name>', 'add stricter conventions on length, sections and models').choices([
        'house-style',
      ] as const),
    )
    .option('--fold <audit>', "check judgements, and add them to the scorecard in an audit's folder", absolute)
    .option('--from <file>', `the judgements for --fold (default: ${JUDGEMENTS_FILE} in that folder)`)
    .option('--store <dir>', 'where audits are kept (default: .skill-lab at the project root)')
    .option('--json', 'print the scorecard as JSON');
  const parsed = parse(command, args, 'Checks how a skill or agent is written, and ranks what to fix.');
  const [flags, [words]] = [parsed.opts(), parsed.processedArgs];
  if (flags.fold ? words.length > 0 || flags.preset : words.length === 0 || flags.from)
    refuse('USAGE', null, 'Give either something to audit, or --fold.', 'For example: skill-lab audit all');
  const { scorecard, folder, refused } = flags.fold
    ? foldAudit(flags.fold, flags.from)
    : audit(words, flags, new Store(flags.store));
  deliver(flags.json, scorecard, () => renderAudit(scorecard, displayPath(folder.dir), terminalOf('stdout')));
  tellProblems(refused, 'error');
  if (!scorecard.hard_gates_passed) return EXIT.fail;
  return refused.length > 0 ? EXIT.unmeasured : EXIT.pass;
}
