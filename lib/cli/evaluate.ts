import type { DryRun } from '../model/dry-run.ts';
import type { RunOptions } from '../model/options.ts';
import { refuse } from '../model/problem.ts';
import type { Scorecard } from '../model/scorecard.ts';
import { renderDryRun } from '../report/plan.ts';
import { renderProblems } from '../report/problems.ts';
import { resumeCommand } from '../report/resume.ts';
import { renderScorecard } from '../report/terminal.ts';
import { dryRun, evaluate } from '../runs/evaluate.ts';
import { type Entry, entriesOf } from '../runs/models/entries.ts';
import { dryRunOnModels, evaluateOnModels } from '../runs/models/evaluate.ts';
import { isComplete } from '../runs/models/stored.ts';
import { writeCopies } from '../runs/outputs.ts';
import { findResumable } from '../runs/resume.ts';
import { type RunFolder, Store } from '../store/store.ts';
import { displayPath } from '../system/paths.ts';
import { quietContext, withContext } from './context.ts';
import { type EvaluateFlags, evaluateCommand, resumedOptions, runOptions } from './evaluate-flags.ts';
import { dryRunExitCode, exitCodeOf } from './exit-code.ts';
import { deliver, type JsonFlag, takeJsonPath } from './json-flag.ts';
import { deliverGroup } from './models.ts';
import { tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';

export async function run(args: string[]): Promise<number> {
  const command = parse(
    evaluateCommand(),
    args,
    'Runs the cases in real headless Claude Code, grades them, and writes a scorecard.',
  );
  const flags = command.opts();
  const paths = command.processedArgs[0];
  const json = takeJsonPath(flags.json, paths);
  const resumed =
    flags.resume === undefined
      ? undefined
      : findResumable(new Store(flags.store), flags.resume === true ? 'latest' : flags.resume);
  const subject = subjectOf(paths, flags, resumed);
  const terminal = terminalOf('stdout');

  if (flags.drafts !== undefined && !flags.dryRun)
    refuse(
      'USAGE',
      null,
      '--drafts is for --dry-run.',
      'To run them, write them with `skill-lab init SKILL --from FILE`.',
    );
  if (flags.dryRun) {
    const context = quietContext(flags);
    const describe = async (options: RunOptions, resume?: RunFolder): Promise<DryRun> =>
      flags.drafts === undefined
        ? dryRun(options, context, resume)
        : (await import('../commands/plan-drafts.ts')).planDrafts(flags.drafts, options, context);
    const plan = await (Array.isArray(subject)
      ? dryRunOnModels(subject, context, describe)
      : describe(subject, resumed));
    deliver(json, plan, () => renderDryRun(plan, terminal));
    return dryRunExitCode(plan);
  }
  if (resumed && isComplete(resumed)) tell(`${resumed.id} had already finished. This is its report.`);
  return withContext(flags, async (context) => {
    if (Array.isArray(subject)) {
      const finished = await evaluateOnModels(subject, context, resumed);
      tellLateNews(
        finished.result.models.map(({ scorecard }) => scorecard),
        json,
      );
      return deliverGroup(finished, json, flags);
    }
    const { scorecard, run: folder } = await evaluate(subject, context, resumed);
    tellLateNews([scorecard], json);
    const detail = { verbose: flags.verbose, isLatest: !resumed };
    deliver(json, scorecard, () => renderScorecard(scorecard, displayPath(folder.dir), terminal, detail));
    await writeCopies(flags, { scorecard, run: folder });
    return exitCodeOf(scorecard);
  });
}

/** The options of a run, or for several models those of each. */
function subjectOf(paths: string[], flags: EvaluateFlags, resumed: RunFolder | undefined): RunOptions | Entry[] {
  if (resumed?.isGroup()) {
    return resumed.group().models.map(({ name, run_id }) => {
      const resume = resumed.store().findRun(run_id);
      return { name, resume, options: resumedOptions(resume, flags) };
    });
  }
  if (resumed) return resumedOptions(resumed, flags);
  const options = runOptions(paths, flags);
  return options.models ? entriesOf(options) : options;
}

/** What the plan could not warn of, and a stop that JSON on stdout would hide. */
function tellLateNews(cards: Scorecard[], json: JsonFlag): void {
  const late = cards
    .flatMap(({ warnings }) => warnings)
    .filter(({ code }) => code === 'STORE_DAMAGED' || code === 'RESULT_UNWRITABLE');
  if (late.length > 0) tell(renderProblems(late, 'warning', terminalOf('stderr')));
  const stopped = cards.find(({ stop }) => stop?.needed_usd) ?? cards.find(({ stop }) => stop);
  if (json === true && stopped?.stop) tell(`${stopped.stop.message}\nResume with: ${resumeCommand(stopped)}`);
}
