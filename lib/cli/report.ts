import { Command } from '@commander-js/extra-typings';
import { findCase, trialViewsOf } from '../commands/case-view.ts';
import { REHEARSAL_NOTICE } from '../report/answer.ts';
import { caseLabels } from '../report/format.ts';
import { renderProblems } from '../report/problems.ts';
import { renderScorecard } from '../report/terminal.ts';
import { renderCaseView } from '../report/terminal-case.ts';
import { wrap } from '../report/terminal-text.ts';
import { writeHtmlReport } from '../runs/html-report.ts';
import { mergeShards } from '../runs/merge.ts';
import { finishedGroup } from '../runs/models/stored.ts';
import { writeCopies } from '../runs/outputs.ts';
import { coverageProblems } from '../runs/shards.ts';
import { HTML_REPORT, Store } from '../store/store.ts';
import { openInBrowser } from '../system/open.ts';
import { displayPath, isDirectory, realPath } from '../system/paths.ts';
import { EXIT, exitCodeOf } from './exit-code.ts';
import { wholeNumberIn } from './flags.ts';
import { deliver, takeJsonPath } from './json-flag.ts';
import { deliverGroup } from './models.ts';
import { tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';

const JUNIT_FLAG = ['--junit <file>', 'write JUnit XML, in which an outage is an error and not a failure'] as const;
const MARKDOWN_FLAG = ['--markdown <file>', 'write a summary for a CI job or a pull request'] as const;

const REPORT_FLAG = ['--report <file>', "write a copy of the run's report.html"] as const;

const VERBOSE_FLAG = ['--verbose', 'print the whole report: every case, list and routing table'] as const;

export async function run(args: string[]): Promise<number> {
  const command = parse(
    new Command('report')
      .argument('[run...]', "a run's id or folder, a store for its latest run, or `latest` (the default)")
      .option('--json [file]', 'the scorecard as JSON, on stdout or in a .json file')
      .option('--open', 'show report.html in the browser')
      .option('--case <name>', 'show what one case did, and each verdict')
      .option('--trial <n>', 'with --case, the trial to show (default: the worst)', wholeNumberIn(1, 1000))
      .option(...VERBOSE_FLAG)
      .option(...REPORT_FLAG)
      .option(...JUNIT_FLAG)
      .option(...MARKDOWN_FLAG)
      .option('--store <dir>', 'where trials and runs are kept (default: .skill-lab at the project root)'),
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
  const whole = isNamed ? only : only?.whole();
  if (whole?.isGroup() && !flags.case) {
    const finished = await finishedGroup(whole);
    if (flags.open) open(whole.path(HTML_REPORT));
    return deliverGroup(finished, json, flags);
  }
  const { scorecard, run: folder } = whole
    ? { scorecard: whole.scorecard(), run: whole }
    : await mergeShards(runs, store);

  if (flags.case) {
    const result = findCase(scorecard, flags.case);
    const views = await trialViewsOf(result, folder.pool(), flags.trial);
    const notice = scorecard.scripted ? `${wrap(terminalOf('stdout'), REHEARSAL_NOTICE)}\n\n` : '';
    deliver(
      json,
      result,
      () =>
        notice +
        renderCaseView(result, caseLabels(scorecard.cases).get(result.id) ?? result.id, views, terminalOf('stdout')),
    );
    return EXIT.pass;
  }
  const page = await writeHtmlReport(scorecard, folder);
  if (flags.open) open(page);

  const errors = terminalOf('stderr');
  const warnings = scorecard.warnings.filter(({ code }) => code.startsWith('SHARD_'));
  if (warnings.length > 0) tell(renderProblems(warnings, 'warning', errors));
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
  tell(renderProblems(missing, 'error', errors));
  return code === EXIT.fail ? code : Math.max(code, EXIT.unmeasured);
}

function open(page: string): void {
  if (!openInBrowser(page)) tell(`No browser could be started. Open this file yourself: ${page}`);
}
