import { Command } from '@commander-js/extra-typings';
import { writeScorecard } from '../commands/outputs.ts';
import { foldReview, prepareReview } from '../commands/review/review.ts';
import { refuse } from '../model/problem.ts';
import { percent } from '../report/format.ts';
import { reviewList } from '../report/review.ts';
import { renderAttention } from '../report/terminal-comparison.ts';
import { inert, type Terminal, wrap } from '../report/terminal-text.ts';
import { displayPath } from '../system/paths.ts';
import { plural } from '../system/text.ts';
import { EXIT } from './exit-code.ts';
import { print, printJson, terminalOf } from './output.ts';
import { parse } from './parse.ts';
import { openStore } from './store-flag.ts';

type Prepared = Awaited<ReturnType<typeof prepareReview>>;

const LACKS = { cases: 'No cases', probes: 'No probes' };

export async function run(args: string[]): Promise<number> {
  const command = new Command('review')
    .argument('[run]', 'an id, a folder or `latest`', 'latest')
    .option('--fold', "check the evaluator's reply, and add its criteria to the run's scorecard")
    .option('--from <file>', 'the reply for --fold (default: the file named when the packet was written)')
    .option('--store <dir>', 'where trials and runs are kept (default: ./.skill-lab)')
    .option('--json', 'print JSON');
  const parsed = parse(command, args, 'Compares a run with earlier checkpoints, and prepares it for output-evaluator.');
  const flags = parsed.opts();
  if (flags.from && !flags.fold) refuse('USAGE', null, '--from is for --fold.', 'Add --fold.');
  const store = openStore(flags.store);
  const folder = store.findRun(parsed.processedArgs[0]);
  const terminal = terminalOf(process.stdout);
  if (flags.fold) {
    const { scorecard, review } = foldReview(folder, store, flags.from);
    await writeScorecard({ scorecard, run: folder });
    if (flags.json) printJson(scorecard);
    else
      print(
        `${renderAttention(reviewList(review), terminal)}\n\nScorecard: ${inert(displayPath(folder.path('scorecard.json')))}`,
      );
  } else {
    const prepared = await prepareReview(folder, store, process.env);
    if (flags.json) printJson(prepared);
    else print([`Run: ${prepared.run_id}`, checkpointText(prepared, terminal), packetText(prepared)].join('\n'));
  }
  return EXIT.pass;
}

function checkpointText({ run_id, checkpoints: { best, earlier } }: Prepared, terminal: Terminal): string {
  if (!best || earlier === 0) return 'Checkpoints: no earlier run can be compared with this one.';
  const among = `Checkpoints: ${plural(earlier, 'earlier run')} had the same cases.`;
  if (best.id === run_id) return wrap(terminal, `${among} This run is the best, at ${percent(best.score)}.`, 0, 2);
  return [
    wrap(
      terminal,
      `${among} The best is ${best.id}, at ${percent(best.score)}. A difference may be chance; test it with:`,
      0,
      2,
    ),
    `  skill-lab compare ${best.id} ${run_id}`,
  ].join('\n');
}

function packetText(prepared: Prepared): string {
  if (!('reply' in prepared)) return `No review: ${inert(prepared.reason)}.`;
  return [
    `Packet: ${prepared.packet}`,
    `Reply file: ${prepared.reply}`,
    ...prepared.lacks.map((kind) => `${LACKS[kind]}: ${inert(displayPath(prepared.skill_path))}`),
  ].join('\n');
}
