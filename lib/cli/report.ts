import { Command } from '@commander-js/extra-typings';
import { findCase, trialViewsOf } from '../commands/case-view.ts';
import { caseNames } from '../model/case-name.ts';
import { whole } from '../model/option-table.ts';
import { REHEARSAL_NOTICE } from '../report/answer.ts';
import { renderScorecard } from '../report/terminal.ts';
import { renderCaseView } from '../report/terminal-case.ts';
import { paragraphs, wrap } from '../report/terminal-text.ts';
import { writeHtmlReport } from '../runs/html-report.ts';
import { mergeShards } from '../runs/merge.ts';
import { finishedGroup } from '../runs/models/stored.ts';
import { writeCopies } from '../runs/outputs.ts';
import { coverageProblems } from '../runs/shards.ts';
import { HTML_REPORT, Store } from '../store/store.ts';
import { openInBrowser } from '../system/open.ts';
import { displayPath, isDirectory, realPath } from '../system/paths.ts';
import { tellProblems } from './errors.ts';
import { EXIT, exitCodeOf } from './exit-code.ts';
import { parserOf, sharedFlag } from './flags.ts';
import { deliver, takeJsonPath } from './json-flag.ts';
import { deliverGroup } from './models.ts';
import { tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';

export async function run(args: string[]): Promise<number> {
  const command = parse(
    new Command('report')
      .argument('[run...]', "a run's id or folder, a store for its latest run, or `latest` (the default)")
      .option('--json [file]', 'the scorecard as JSON, on stdout or in a .json file')
      .option('--open', 'show report.html in the browser')
      .option('--case <name>', 'show what one case did, and each verdict')
      .option('--trial <n>', 'with --case, the trial to show (default: the worst)', parserOf(whole(1, 1000)))
      .addOption(sharedFlag('verbose'))
      .addOption(sharedFlag('report'))
      .addOption(sharedFlag('junit'))
      .addOption(sharedFlag('markdown'))
      .addOption(sharedFlag('store')),
    args,
    'Renders a run again. Several shards are merged into one run, which is stored.',
  );
  const flags = command.opts();
  const references = command.processedArgs[0];
  const json = takeJsonPath(flags.json, references);
  const store = new Store(flags.store);
  const runs = references.map((reference) => store.findRun(reference));
  const only = runs.length > 1 ? null : (runs[0] ?? store.findRun('latest'));
  // A run of one model among several is shown alone only where it is named.
  const isNamed = only !== null && references.some((reference) => reference.includes(only.id));
  const shown = isNamed ? only : only?.whole();
  if (shown?.isGroup() && !flags.case) {
    const finished = await finishedGroup(shown);
    if (flags.open) open(shown.path(HTML_REPORT));
    return deliverGroup(finished, json, flags);
  }
  const { scorecard, run: folder } = shown
    ? { scorecard: shown.scorecard(), run: shown }
    : await mergeShards(runs, store);

  if (flags.case) {
    const result = findCase(scorecard, flags.case);
    const views = await trialViewsOf(result, folder.pool(), flags.trial);
    const terminal = terminalOf('stdout');
    const notice = scorecard.scripted && wrap(terminal, REHEARSAL_NOTICE);
    const name = caseNames(scorecard.cases).get(result.id) ?? result.id;
    deliver(json, result, () => paragraphs([notice, renderCaseView(result, name, views, terminal)]));
    return EXIT.pass;
  }
  const page = await writeHtmlReport(scorecard, folder);
  if (flags.open) open(page);

  const warnings = scorecard.warnings.filter(({ code }) => code.startsWith('SHARD_'));
  tellProblems(warnings, 'warning');
  const madeIn = folder.tryManifest()?.origin?.cwd;
  if (madeIn && isDirectory(madeIn) && realPath(madeIn) !== realPath('.') && json === undefined)
    tell(`note: This run was made in ${displayPath(madeIn)}. Its paths, and the commands below, are for that folder.`);
  const detail = { verbose: flags.verbose, isLatest: references.length !== 1 };
  deliver(json, scorecard, () => renderScorecard(scorecard, displayPath(folder.dir), terminalOf('stdout'), detail));
  await writeCopies(flags, { scorecard, run: folder });
  const code = exitCodeOf(scorecard);
  // Where CI has lost all shards but one, that one must not pass for the whole.
  const missing = coverageProblems([{ run: folder, card: scorecard }]);
  if (missing.length === 0) return code;
  tellProblems(missing, 'error');
  return code === EXIT.fail ? code : Math.max(code, EXIT.unmeasured);
}

function open(page: string): void {
  if (!openInBrowser(page)) tell(`No browser could be started. Open this file yourself: ${page}`);
}
