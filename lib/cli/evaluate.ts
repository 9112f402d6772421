import { Option } from '@commander-js/extra-typings';
import { evaluationOf } from '../commands/evaluate.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { resumeCommand } from '../report/commands.ts';
import { renderDryRun } from '../report/plan.ts';
import { renderScorecard } from '../report/terminal.ts';
import { isComplete } from '../runs/models/stored.ts';
import { writeCopies } from '../runs/outputs.ts';
import { Store } from '../store/store.ts';
import { displayPath } from '../system/paths.ts';
import { resolveRequest } from '../target/project-file.ts';
import { quietContext, withContext } from './context.ts';
import { tellProblems } from './errors.ts';
import { dryRunExitCode, exitCodeOf } from './exit-code.ts';
import { deliver, type JsonFlag, takeJsonPath } from './json-flag.ts';
import { deliverGroup } from './models.ts';
import { tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';
import { commandFor, givenTo } from './request.ts';

/** The hidden flags let a `claude plugin eval` command line carry over. Nothing is published, and every trace is kept. */
export function evaluateCommand() {
  return commandFor('evaluate')
    .argument('[path...]', 'a marketplace, plugin, skill, suite or case, or a folder above them (default: .)')
    .optionsGroup('Output:')
    .option('--json [file]', 'the scorecard as JSON, on stdout or in a .json file')
    .addOption(new Option('--no-publish').hideHelp())
    .addOption(new Option('--publish-report').hideHelp());
}

export async function run(args: string[]): Promise<number> {
  const command = parse(
    evaluateCommand(),
    args,
    'Runs the cases in real headless Claude Code, grades them, and writes a scorecard.',
  );
  const [paths] = command.processedArgs;
  const json = takeJsonPath(command.opts().json, paths);
  const request = resolveRequest('evaluate', { ...givenTo(command), paths });
  const { options } = request;
  const evaluation = evaluationOf(request, new Store(options.store));
  const { resumed } = evaluation;
  const terminal = terminalOf('stdout');

  if (options.dryRun) {
    const plan = await evaluation.plan(quietContext(options));
    deliver(json, plan, () => renderDryRun(plan, terminal));
    return dryRunExitCode(plan);
  }
  if (resumed && isComplete(resumed)) tell(`${resumed.id} had already finished. This is its report.`);
  return withContext(options, async (context) => {
    const finished = await evaluation.run(context);
    const runs = 'result' in finished ? finished.result.models : [finished];
    tellLateNews(runs, json);
    if ('result' in finished) return deliverGroup(finished, json, options);
    const { scorecard, run: folder } = finished;
    const detail = { verbose: options.verbose, isLatest: !resumed };
    deliver(json, scorecard, () => renderScorecard(scorecard, displayPath(folder.dir), terminal, detail));
    await writeCopies(options, finished);
    return exitCodeOf(scorecard);
  });
}

/** What the plan could not warn of, and a stop that JSON on stdout would hide. */
function tellLateNews(runs: { scorecard: Scorecard }[], json: JsonFlag): void {
  const cards = runs.map(({ scorecard }) => scorecard);
  const late = cards
    .flatMap(({ warnings }) => warnings)
    .filter(({ code }) => code === 'STORE_DAMAGED' || code === 'RESULT_UNWRITABLE');
  tellProblems(late, 'warning');
  const stopped = cards.find(({ stop }) => stop?.needed_usd) ?? cards.find(({ stop }) => stop);
  if (json === true && stopped?.stop) tell(`${stopped.stop.message}\nResume with: ${resumeCommand(stopped)}`);
}
