import { dryRun, evaluate } from '../commands/evaluate.ts';
import { writeCopies } from '../commands/outputs.ts';
import { findResumable } from '../commands/resume.ts';
import { refuse } from '../model/problem.ts';
import { renderDryRun } from '../report/plan.ts';
import { renderProblems } from '../report/problems.ts';
import { resumeCommand } from '../report/resume.ts';
import { renderScorecard } from '../report/terminal.ts';
import { Store } from '../store/store.ts';
import { displayPath } from '../system/paths.ts';
import { quietContext, withContext } from './context.ts';
import { evaluateCommand, resumedOptions, runOptions } from './evaluate-flags.ts';
import { dryRunExitCode, exitCodeOf } from './exit-code.ts';
import { deliver, takeJsonPath } from './json-flag.ts';
import { tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';
import { openStore } from './store-flag.ts';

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
  const options = resumed ? resumedOptions(resumed, flags) : runOptions(paths, flags);
  const terminal = terminalOf(process.stdout);

  if (flags.drafts !== undefined && !flags.dryRun)
    refuse(
      'USAGE',
      null,
      '--drafts is for --dry-run.',
      'To run them, write them with `skill-lab init SKILL --from FILE`.',
    );
  if (flags.dryRun) {
    const context = quietContext(openStore(flags.store));
    const plan =
      flags.drafts === undefined
        ? await dryRun(options, context, resumed)
        : await (await import('../commands/plan-drafts.ts')).planDrafts(flags.drafts, options, context);
    deliver(json, plan, () => renderDryRun(plan, terminal));
    return dryRunExitCode(plan);
  }
  if (resumed?.tryScorecard()?.complete) tell(`${resumed.id} had already finished. This is its report.`);
  return withContext(flags, async (context) => {
    const { scorecard, run: folder } = await evaluate(options, context, resumed);
    const late = scorecard.warnings.filter(({ code }) => code === 'STORE_DAMAGED' || code === 'RESULT_UNWRITABLE');
    if (late.length > 0) tell(renderProblems(late, 'warning', terminalOf(process.stderr)));
    if (json === true && scorecard.stop) tell(`${scorecard.stop.message}\nResume with: ${resumeCommand(scorecard)}`);
    deliver(json, scorecard, () => renderScorecard(scorecard, displayPath(folder.dir), terminal));
    await writeCopies(flags, { scorecard, run: folder });
    return exitCodeOf(scorecard);
  });
}
