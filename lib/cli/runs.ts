import { Command, Option } from '@commander-js/extra-typings';
import { refuse } from '../model/problem.ts';
import { dollars, NO_VALUE, percent, tokenCount } from '../report/format.ts';
import { renderImprovement } from '../report/improvement.ts';
import { renderGroup } from '../report/models/terminal.ts';
import { progressLine } from '../report/progress.ts';
import { renderScorecard } from '../report/terminal.ts';
import { table } from '../report/terminal-text.ts';
import { renderTrimming } from '../report/trimming.ts';
import { follow } from '../runs/follow.ts';
import { readGroup } from '../runs/models/stored.ts';
import { IMPROVE } from '../search/improve/improve.ts';
import { readOutcome } from '../search/state.ts';
import { TRIM } from '../search/trim/trim.ts';
import { sum, sumOrUnknown } from '../stats/summary.ts';
import { prune } from '../store/prune.ts';
import { RunFolder, Store } from '../store/store.ts';
import { displayPath } from '../system/paths.ts';
import { EXIT } from './exit-code.ts';
import { seconds } from './flags.ts';
import { print, printJson, terminalOf } from './output.ts';
import { parse } from './parse.ts';
import { age, renderPruned, size } from './prune.ts';

/** Under the two minutes that Claude Code gives a Bash command. */
const WAIT_SECONDS = 100;

export async function run(args: string[]): Promise<number> {
  const command = new Command('runs')
    .option(
      '--follow [run]',
      'wait for a run to end, then print its report, or else its progress (default: the live one)',
    )
    .option('--wait <seconds>', 'how long --follow waits', seconds, WAIT_SECONDS)
    .addOption(
      new Option('--prune', 'remove runs beyond the limits below, and what no other run needs').conflicts('follow'),
    )
    .option('--older-than <age>', 'with --prune: such as 12h, 30d or 2w', age)
    .option('--max-size <size>', 'with --prune: such as 500MB or 2GB; the oldest runs go first', size)
    .option('--dry-run', 'with --prune: only say what would go')
    .option('--store <dir>', 'where trials and runs are kept (default: .skill-lab at the project root)')
    .option('--json', 'print JSON');
  const flags = parse(command, args, 'Lists the stored runs, follows one, or prunes them.').opts();
  const store = new Store(flags.store);
  const terminal = terminalOf('stdout');
  const limits = { olderThanMs: flags.olderThan, maxBytes: flags.maxSize, dry: flags.dryRun };
  if (flags.prune) {
    const pruned = prune(store, limits);
    if (flags.json) printJson(pruned);
    else print(renderPruned(pruned, limits));
    return EXIT.pass;
  }
  if (Object.values(limits).some((limit) => limit !== undefined))
    refuse('USAGE', null, '--older-than, --max-size and --dry-run say what to prune.', 'Add --prune.');
  if (flags.follow === undefined) {
    const rows = store.runs().map(summaryOf);
    if (flags.json) printJson({ runs: rows });
    else if (rows.length === 0) print(`There is no run in ${displayPath(store.root)} yet.`);
    else {
      type Row = (typeof rows)[number];
      const columns = [
        { title: 'Run', text: (row: Row) => row.run_id },
        { title: 'State', text: (row: Row) => row.state },
        {
          title: 'Trials',
          right: true,
          text: ({ progress }: Row) =>
            progress?.total ? `${progress.done - progress.errors}/${progress.total}` : NO_VALUE,
        },
        { title: 'Score', right: true, text: (row: Row) => percent(row.complete ? row.overall_score : null) },
        {
          title: 'Cost',
          right: true,
          text: (row: Row) =>
            row.scripted
              ? 'scripted'
              : row.unpriced_tokens && !row.progress?.known_cost_usd
                ? tokenCount(row.unpriced_tokens)
                : dollars(row.cost_usd),
        },
      ];
      print(table(terminal, columns, rows));
      const members = new Set(rows.flatMap((row) => ('models' in row ? row.models.map(({ run_id }) => run_id) : [])));
      for (const { run_id, state, progress } of rows)
        if (state === 'running' && progress && !members.has(run_id)) print(`\n${run_id}:\n  ${progressLine(progress)}`);
    }
    return EXIT.pass;
  }
  const followed = await follow(store, flags.follow === true ? undefined : flags.follow, flags.wait * 1000);
  const progress = followed.progress();
  const [improvement, trimming] = [readOutcome(IMPROVE, followed), readOutcome(TRIM, followed)];
  if (flags.json) printJson(summaryOf(followed));
  else if (progress && followed.isLive())
    print(`Still running: ${progressLine(progress)}.\nFollow it with: skill-lab runs --follow ${followed.id}`);
  else if (followed.isGroup()) print(renderGroup(readGroup(followed), displayPath(followed.dir), terminal));
  else if (improvement) print(renderImprovement(improvement, terminal, displayPath(followed.dir)));
  else if (trimming) print(renderTrimming(trimming, terminal, displayPath(followed.dir)));
  else print(renderScorecard(followed.scorecard(), displayPath(followed.dir), terminal));
  return EXIT.pass;
}

function summaryOf(folder: RunFolder) {
  const live = folder.isLive();
  if (folder.isGroup()) return groupSummaryOf(folder, live);
  // A resumed run still has the scorecard from before it was resumed.
  const card = live ? null : folder.tryScorecard();
  return {
    run_id: folder.id,
    state: live ? 'running' : (card?.stop_reason ?? 'unfinished'),
    scripted: (card ?? folder.tryManifest())?.scripted ?? false,
    complete: card?.complete ?? false,
    overall_score: card?.overall_score ?? null,
    cost_usd: card?.cost_usd ?? null,
    unpriced_tokens: card?.unpriced_tokens,
    progress: folder.progress(),
  };
}

/** Each model's run has a row of its own too, with its score. */
function groupSummaryOf(folder: RunFolder, live: boolean) {
  const { scripted, models } = folder.group();
  const cards = models.map(({ run_id }) => (live ? null : new RunFolder(folder.path('..', run_id)).tryScorecard()));
  const states = cards.map((card) => card?.stop_reason ?? 'unfinished');
  const open = states.find((_, index) => !cards[index]?.complete);
  return {
    run_id: folder.id,
    state: live ? 'running' : (open ?? states.find((state) => state !== 'passed') ?? 'passed'),
    scripted,
    complete: cards.every((card) => card?.complete),
    overall_score: null,
    cost_usd: sumOrUnknown(cards.map((card) => card?.cost_usd ?? null)),
    unpriced_tokens: sum(cards.map((card) => card?.unpriced_tokens ?? 0)) || undefined,
    progress: folder.progress(),
    models,
  };
}
