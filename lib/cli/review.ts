import { Command, Option } from '@commander-js/extra-typings';
import { addCheck } from '../commands/review/add-check.ts';
import type { ReviewForecast } from '../commands/review/ask.ts';
import { foldReview, prepareReview } from '../commands/review/review.ts';
import { refuse } from '../model/problem.ts';
import { toFlags } from '../model/request.ts';
import { checkOf, type Review } from '../model/review.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { readVariables, stillKnown } from '../plan/variables.ts';
import { commandLine } from '../report/commands.ts';
import { dollars, percent } from '../report/format.ts';
import { reviewList } from '../report/review.ts';
import { renderAttention } from '../report/terminal-lists.ts';
import { inert, type Terminal, wrap } from '../report/terminal-text.ts';
import { writeScorecard } from '../runs/outputs.ts';
import { Store } from '../store/store.ts';
import { currentCaller } from '../system/caller.ts';
import { displayPath } from '../system/paths.ts';
import { plural } from '../system/text.ts';
import { withContext } from './context.ts';
import { EXIT } from './exit-code.ts';
import { sharedFlag } from './flags.ts';
import { pathLines, warnIfIgnored } from './init.ts';
import { deliver } from './json-flag.ts';
import { tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';

type Prepared = Awaited<ReturnType<typeof prepareReview>>;

const LACKS = { cases: 'No cases', probes: 'No probes' };

export async function run(args: string[]): Promise<number> {
  const command = new Command('review')
    .argument('[run]', 'an id, a folder or `latest`', 'latest')
    .addOption(
      new Option('--ask', "have the run's judge model write the review, and add it to the scorecard").conflicts('fold'),
    )
    .option('--fold', "check the evaluator's reply, and add its criteria to the run's scorecard")
    .option('--from <file>', 'the reply for --fold (default: the file named when the packet was written)')
    .addOption(
      new Option('--add-check <finding>', 'write the check that the review proposed for a finding').conflicts([
        'ask',
        'fold',
      ]),
    )
    .addOption(sharedFlag('store'))
    .option('--json', 'print JSON');
  const description = 'Prepares a run for review by a model, and names the best run with the same cases.';
  const parsed = parse(command, args, description);
  const flags = parsed.opts();
  if (flags.from && !flags.fold) refuse('USAGE', null, '--from is for --fold.', 'Add --fold.');
  const store = new Store(flags.store);
  const folder = store.findRun(parsed.processedArgs[0]);
  const { env } = currentCaller();
  // A review may quote a file that was kept out of the store for the secret in it.
  readVariables(stillKnown(folder.tryManifest()?.options.env ?? [], env), env);
  const terminal = terminalOf('stdout');
  if (flags.addCheck !== undefined) {
    const paths = await addCheck(folder, flags.addCheck);
    await warnIfIgnored(paths.written);
    deliver(flags.json, paths, () =>
      [...pathLines(paths), 'A model wrote it, so read it. The next `evaluate` measures it.'].join('\n'),
    );
    return EXIT.pass;
  }
  const show = ({ scorecard, review }: { scorecard: Scorecard; review: Review }, notes: string[] = []): number => {
    const offers = review.opinions.filter(checkOf).map(({ criterion_id }) => {
      const flag = toFlags({ store: flags.store });
      return `To add a proposed check: ${commandLine('review', folder.id, '--add-check', criterion_id, ...flag)}`;
    });
    const closing = [...offers, ...notes, `Scorecard: ${inert(displayPath(folder.path('scorecard.json')))}`];
    deliver(flags.json, scorecard, () => `${renderAttention(reviewList(review), terminal)}\n\n${closing.join('\n')}`);
    return EXIT.pass;
  };
  if (flags.fold) {
    const folded = foldReview(folder, store, flags.from);
    await writeScorecard({ scorecard: folded.scorecard, run: folder });
    return show(folded);
  }
  const prepared = await prepareReview(folder, store, env);
  const checkpoints = checkpointText(prepared, terminal);
  if (flags.ask && 'reply' in prepared) {
    const { askForReview } = await import('../commands/review/ask.ts');
    return withContext(flags, async (context) => {
      const asked = await askForReview(folder, context, (forecast) => tell(forecastText(forecast)));
      return show(asked, [costText(asked.review, asked.scorecard), checkpoints, ...lackLines(prepared)]);
    });
  }
  deliver(flags.json, prepared, () => [`Run: ${prepared.run_id}`, checkpoints, packetText(prepared)].join('\n'));
  return EXIT.pass;
}

function forecastText({ model, costUsd, payer }: ReviewForecast): string {
  if (payer === null) return 'Asking the scripted model for a review. A rehearsal is free.';
  return `Asking ${model} for a review. ${costUsd === null ? 'Cost unknown' : `About ${dollars(costUsd)}`}, paid by ${payer}.`;
}

function costText({ asked }: Review, card: Scorecard): string {
  if (asked?.reused) return 'The review was reused, since the skill and its outputs are the same.';
  return `Cost: ${dollars(asked?.cost_usd ?? null)} for the review, ${dollars(card.cost_usd)} for the whole run.`;
}

function lackLines({ lacks, skill_path }: Extract<Prepared, { reply: string }>): string[] {
  const place = inert(displayPath(skill_path));
  return lacks.map((kind) => `${LACKS[kind]} for the skill in ${place === '.' ? 'this folder' : place}`);
}

function checkpointText({ run_id, checkpoints: { best, earlier } }: Prepared, terminal: Terminal): string {
  if (!best || earlier === 0) return 'Checkpoints: no earlier run can be compared with this one.';
  const among = `Checkpoints: ${plural(earlier, 'earlier run')} had the same cases.`;
  if (best.id === run_id) return wrap(terminal, `${among} This run is the best, at ${percent(best.score)}.`, 0, 2);
  const text = `${among} The best is ${best.id}, at ${percent(best.score)}. A difference may be chance; test it with:`;
  return `${wrap(terminal, text, 0, 2)}\n  skill-lab compare ${best.id} ${run_id}`;
}

function packetText(prepared: Prepared): string {
  if (!('reply' in prepared)) return `No review: ${inert(prepared.reason)}.`;
  return [`Packet: ${prepared.packet}`, `Reply file: ${prepared.reply}`, ...lackLines(prepared)].join('\n');
}
