import { findResumable } from '../commands/resume.ts';
import { oneLine } from '../commands/tune/edit.ts';
import { loadTunable } from '../commands/tune/load.ts';
import { forecastSearch } from '../commands/tune/plan.ts';
import { stateOf, type TuneRequest, tune } from '../commands/tune/tune.ts';
import { runOptionsSchema } from '../model/options.ts';
import type { Problem } from '../model/problem.ts';
import { refuse } from '../model/problem.ts';
import type { TunePlan } from '../model/tuning.ts';
import { renderProblems } from '../report/problems.ts';
import { renderTunePlan, renderTuning } from '../report/tuning.ts';
import { Store } from '../store/store.ts';
import { locateSkill } from '../target/locate-skill.ts';
import { quietContext, withContext } from './context.ts';
import { resumedOptions, trialCommand, trialOptions } from './evaluate-flags.ts';
import { EXIT } from './exit-code.ts';
import { absolute, numberIn, repeated, wholeNumberIn } from './flags.ts';
import { deliver, takeJsonPath } from './json-flag.ts';
import { tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';

/** Claude Code cuts a listed description here. */
const LONGEST_LISTED = 1536;

function tuneCommand() {
  return trialCommand('tune')
    .argument('[skill]', "a skill's folder or file, or its name in the plugin around this folder")
    .optionsGroup('The search:')
    .option('--candidate <text>', 'test your own description, and ask the model for none; repeatable', repeated)
    .option('--rounds <n>', 'the most descriptions to ask for', wholeNumberIn(1, 50), 3)
    .option('--max-chars <n>', 'the longest description to try', wholeNumberIn(1, LONGEST_LISTED), 600)
    .option('--proposer-model <model>', 'the model that writes descriptions', 'sonnet')
    .option('--apply', "write the description that is found into the skill's file")
    .optionsGroup('The probes:')
    .option('--probes <path>', 'a probe file or folder (default: all in the plugin); repeatable', repeated)
    .option('--tag <tag...>', 'only probes with a tag')
    .option('--runs <n>', 'trials per probe and description (default: 3)', wholeNumberIn(1, 1000))
    .option('--model <model>', 'the model whose choices are measured')
    .option('--alongside <plugin...>', 'load other plugins too')
    .option('--trust-plugin', "run the target's hooks and servers without asking, and remember that")
    .optionsGroup('Cost and output:')
    .option('--dry-run', 'check everything and print the forecast; start nothing')
    .option('-j, --concurrency <n>', 'trials at once (default: 4)', wholeNumberIn(1, 1000))
    .option('--max-cost-usd <usd>', 'stop at this cost; the search can be resumed', numberIn(0, 1_000_000))
    .option('--fresh', 'reuse no stored trial')
    .option('--resume [run]', 'finish a search with the options it began with (default: the latest)')
    .option('--json [file]', 'the result as JSON, on stdout or in a .json file');
}

type Flags = ReturnType<ReturnType<typeof tuneCommand>['opts']>;

export async function run(args: string[]): Promise<number> {
  const command = parse(tuneCommand(), args, 'Searches for a description with which a skill triggers better.');
  const flags = command.opts();
  const words = [...command.args];
  const json = takeJsonPath(flags.json, words);
  const request = flags.resume === undefined ? newRequest(words[0], flags) : resumedRequest(flags.resume, flags);
  const terminal = terminalOf(process.stdout);

  if (flags.dryRun) {
    const context = quietContext(new Store(flags.store));
    const tunable = await loadTunable(request.settings, request.options, context, false);
    const plan = await forecastSearch(tunable, request.settings, context);
    deliver(json, plan, () => `${renderTunePlan(plan, terminal)}\nThis was a dry run: nothing was started.`);
    return EXIT.pass;
  }
  const onPlan = (plan: TunePlan, warnings: Problem[]): void => {
    if (warnings.length > 0) tell(renderProblems(warnings, 'warning', terminalOf(process.stderr)));
    tell(renderTunePlan(plan, terminalOf(process.stderr)));
  };
  return withContext(flags, async (context) => {
    const tuning = await tune(request, context, onPlan);
    const { stop, description, applied, scripted } = tuning;
    if (json === true && stop) tell(`${stop.message}\nResume with: ${tuning.resume_command}`);
    deliver(json, tuning, () => renderTuning(tuning, terminal));
    if (stop) return stop.from_api ? EXIT.refused : EXIT.unmeasured;
    return request.apply && description !== null && !applied && !scripted ? EXIT.unmeasured : EXIT.pass;
  });
}

function newRequest(given: string | undefined, flags: Flags): TuneRequest {
  if (given === undefined) refuse('USAGE', null, 'No skill was named.', 'Run `skill-lab tune <skill>`.');
  const { plugin, skill } = locateSkill(given);
  const { rounds, maxChars, proposerModel, runs, model, concurrency, maxCostUsd } = flags;
  return {
    settings: { file: skill.file, rounds, maxChars, proposerModel, candidates: flags.candidate?.map(oneLine) ?? [] },
    options: runOptionsSchema.parse({
      ...trialOptions(flags),
      runs,
      model,
      concurrency,
      maxCostUsd,
      paths: flags.probes?.map(absolute) ?? [plugin.root],
      tags: flags.tag,
      alongside: flags.alongside?.map(absolute),
      reuse: flags.fresh ? 'fresh' : 'reuse',
      writeResult: false,
    }),
    apply: flags.apply === true,
  };
}

function resumedRequest(reference: string | true, flags: Flags): TuneRequest {
  const resume = findResumable(new Store(flags.store), reference === true ? 'latest' : reference, 'tune');
  const { settings } = stateOf(resume);
  return { settings, options: resumedOptions(resume, flags), apply: flags.apply === true, resume };
}
