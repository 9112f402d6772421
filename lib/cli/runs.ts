import { Command, Option } from '@commander-js/extra-typings';
import { OPTIONS } from '../model/option-table.ts';
import { refuse } from '../model/problem.ts';
import { dollars, NO_VALUE, percent, progressLine, tokenCount } from '../report/format.ts';
import { renderImprovement } from '../report/improvement.ts';
import { renderGroup } from '../report/models/terminal.ts';
import { renderScorecard } from '../report/terminal.ts';
import { type Column, figures, paragraphs, type Terminal, table } from '../report/terminal-text.ts';
import { renderTrimming } from '../report/trimming.ts';
import { renderTuning } from '../report/tuning.ts';
import { follow } from '../runs/follow.ts';
import { readGroup } from '../runs/models/stored.ts';
import { IMPROVE } from '../search/improve/improve.ts';
import { readOutcome } from '../search/state.ts';
import { TRIM } from '../search/trim/trim.ts';
import { TUNE } from '../search/tune/tune.ts';
import { sum, sumOrUnknown } from '../stats/summary.ts';
import { prune } from '../store/prune.ts';
import { RunFolder, Store } from '../store/store.ts';
import { displayPath } from '../system/paths.ts';
import { EXIT } from './exit-code.ts';
import { parserOf, sharedFlag } from './flags.ts';
import { deliver } from './json-flag.ts';
import { terminalOf } from './output.ts';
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
    .option('--wait <seconds>', 'how long --follow waits', parserOf(OPTIONS.timeout.value), WAIT_SECONDS)
    .addOption(
      new Option('--prune', 'remove runs beyond the limits below, and what no other run needs').conflicts('follow'),
    )
    .option('--older-than <age>', 'with --prune: such as 12h, 30d or 2w', age)
    .option('--max-size <size>', 'with --prune: such as 500MB or 2GB; the oldest runs go first', size)
    .option('--dry-run', 'with --prune: only say what would go')
    .addOption(sharedFlag('store'))
    .option('--json', 'print JSON');
  const flags = parse(command, args, 'Lists the stored runs, follows one, or prunes them.').opts();
  const store = new Store(flags.store);
  const terminal = terminalOf('stdout');
  const limits = { olderThanMs: flags.olderThan, maxBytes: flags.maxSize, dry: flags.dryRun };
  if (flags.prune) {
    const pruned = prune(store, limits);
    deliver(flags.json, pruned, () => renderPruned(pruned, limits));
    return EXIT.pass;
  }
  if (Object.values(limits).some((limit) => limit !== undefined))
    refuse('USAGE', null, '--older-than, --max-size and --dry-run say what to prune.', 'Add --prune.');
  if (flags.follow === undefined) {
    const rows = store.runs().map(summaryOf);
    const none = `There is no run in ${displayPath(store.root)} yet.`;
    deliver(flags.json, { runs: rows }, () => (rows.length > 0 ? renderRuns(rows, terminal) : none));
    return EXIT.pass;
  }
  const followed = await follow(store, flags.follow === true ? undefined : flags.follow, flags.wait * 1000);
  deliver(flags.json, summaryOf(followed), () => renderFollowed(followed, terminal));
  return EXIT.pass;
}

function renderFollowed(folder: RunFolder, terminal: Terminal): string {
  const [progress, location] = [folder.progress(), displayPath(folder.dir)];
  if (progress && folder.isLive())
    return `Still running: ${progressLine(progress)}.\nFollow it with: skill-lab runs --follow ${folder.id}`;
  if (folder.isGroup()) return renderGroup(readGroup(folder), location, terminal);
  const [improved, tuned, trimmed] = [
    readOutcome(IMPROVE, folder),
    readOutcome(TUNE, folder),
    readOutcome(TRIM, folder),
  ];
  if (improved) return renderImprovement(improved, terminal, location);
  if (tuned) return renderTuning(tuned, terminal);
  return trimmed
    ? renderTrimming(trimmed, terminal, location)
    : renderScorecard(folder.scorecard(), location, terminal);
}

type Summary = ReturnType<typeof summaryOf>;

function renderRuns(rows: Summary[], terminal: Terminal): string {
  const members = new Set(rows.flatMap((row) => ('models' in row ? row.models.map(({ run_id }) => run_id) : [])));
  const live = rows.map(({ run_id, state, progress }) =>
    state === 'running' && progress && !members.has(run_id) ? [`${run_id}:`, `  ${progressLine(progress)}`] : [],
  );
  const columns: Column<Summary>[] = [
    { title: 'Run', text: (row) => row.run_id },
    { title: 'State', text: (row) => row.state },
    figures('Trials', ({ progress: made }) => (made?.total ? `${made.done - made.errors}/${made.total}` : NO_VALUE)),
    figures('Score', (row) => percent(row.complete ? row.overall_score : null)),
    figures('Cost', costOf),
  ];
  return paragraphs([table(terminal, columns, rows), ...live]);
}

function costOf({ scripted, unpriced_tokens, progress, cost_usd }: Summary): string {
  if (scripted) return 'scripted';
  return unpriced_tokens && !progress?.known_cost_usd ? tokenCount(unpriced_tokens) : dollars(cost_usd);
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
