import { Command } from '@commander-js/extra-typings';
import { dollars, percent } from '../report/format.ts';
import { progressLine } from '../report/progress.ts';
import { renderScorecard } from '../report/terminal.ts';
import { table } from '../report/terminal-text.ts';
import { type RunFolder, Store } from '../store/store.ts';
import { displayPath } from '../system/paths.ts';
import { follow } from '../workflow/follow.ts';
import { EXIT } from './exit-code.ts';
import { seconds } from './flags.ts';
import { print, printJson, terminalOf } from './output.ts';
import { parse } from './parse.ts';

/** Under the two minutes that Claude Code gives a Bash command. */
const WAIT_SECONDS = 100;

export async function run(args: string[]): Promise<number> {
  const command = new Command('runs')
    .option(
      '--follow [run]',
      'wait for a run to end, then print its report, or else its progress (default: the live one)',
    )
    .option('--wait <seconds>', 'how long --follow waits', seconds, WAIT_SECONDS)
    .option('--store <dir>', 'where trials and runs are kept (default: ./.skill-lab)')
    .option('--json', 'print JSON');
  const flags = parse(command, args, 'Lists the stored runs, or follows one.').opts();
  const store = new Store(flags.store);
  const terminal = terminalOf(process.stdout);
  if (flags.follow === undefined) {
    const rows = store.runs().map(summaryOf);
    if (flags.json) printJson({ runs: rows });
    else if (rows.length === 0) print(`There is no run in ${displayPath(store.root)} yet.`);
    else {
      type Row = (typeof rows)[number];
      const columns = [
        { title: 'Run', text: (row: Row) => row.run_id },
        { title: 'State', text: (row: Row) => row.state },
        { title: 'Score', right: true, text: (row: Row) => percent(row.overall_score) },
        { title: 'Cost', right: true, text: (row: Row) => (row.scripted ? 'scripted' : dollars(row.cost_usd)) },
      ];
      print(table(terminal, columns, rows));
    }
    return EXIT.pass;
  }
  const followed = await follow(store, flags.follow === true ? undefined : flags.follow, flags.wait * 1000);
  const progress = followed.progress();
  if (flags.json) printJson(summaryOf(followed));
  else if (progress && followed.isLive())
    print(`Still running: ${progressLine(progress)}.\nFollow it with: skill-lab runs --follow ${followed.id}`);
  else print(renderScorecard(followed.scorecard(), displayPath(followed.dir), terminal));
  return EXIT.pass;
}

function summaryOf(folder: RunFolder) {
  const card = folder.tryScorecard();
  return {
    run_id: folder.id,
    state: folder.isLive() ? 'running' : (card?.stop_reason ?? 'unfinished'),
    scripted: card?.scripted ?? false,
    overall_score: card?.overall_score ?? null,
    cost_usd: card?.cost_usd ?? null,
    progress: folder.progress(),
  };
}
