import { type RunOptions, runOptionsSchema } from '../model/options.ts';
import { refuse } from '../model/problem.ts';
import type { SearchOutcome, SearchSettings } from '../model/search.ts';
import { renderProblems } from '../report/problems.ts';
import type { Terminal } from '../report/terminal-text.ts';
import type { CommandContext } from '../runs/context.ts';
import { findResumable } from '../runs/resume.ts';
import type { Announce, SearchRequest } from '../search/run.ts';
import { type RunFolder, Store } from '../store/store.ts';
import { absolute } from '../system/paths.ts';
import { locateSkill } from '../target/locate-skill.ts';
import { quietContext, withContext } from './context.ts';
import { resumedOptions, trialCommand, trialOptions } from './evaluate-flags.ts';
import { EXIT } from './exit-code.ts';
import { numberIn, wholeNumberIn } from './flags.ts';
import { deliver, takeJsonPath } from './json-flag.ts';
import { tell, terminalOf } from './output.ts';

/** The flags that `tune` and `improve` share. It ends in the group to which each adds its own. */
export function searchCommand(name: string) {
  return trialCommand(name)
    .argument('[skill]', "a skill's folder or file, or its name in the plugin around this folder")
    .optionsGroup('Cost and output:')
    .option('--dry-run', 'check everything and print the forecast; start nothing')
    .option('-j, --concurrency <n>', 'trials at once (default: 4)', wholeNumberIn(1, 1000))
    .option('--max-cost-usd <usd>', 'stop at this cost; the search can be resumed', numberIn(0, 1_000_000))
    .option('--fresh', 'reuse no stored trial')
    .option('--resume [run]', 'finish a search with the options it began with (default: the latest)')
    .option('--json [file]', 'the result as JSON, on stdout or in a .json file')
    .optionsGroup('The trials:')
    .option('--tag <tag...>', 'only cases with a tag')
    .option('--runs <n>', "trials per case and version (default: the case's own)", wholeNumberIn(1, 1000))
    .option('--model <model>', 'the model under test')
    .option('--alongside <plugin...>', 'load other plugins too')
    .option('--trust-plugin', "run the target's hooks, servers and scripts without asking, and remember that")
    .optionsGroup('The search:')
    .option('--rounds <n>', 'the most candidates to ask for', wholeNumberIn(1, 50), 3)
    .option('--proposer-model <model>', 'the model that writes them', 'sonnet')
    .option('--apply', 'write the change that is found into the skill');
}

type SearchFlags = ReturnType<ReturnType<typeof searchCommand>['opts']>;

/** What tells one kind of search from another. */
export interface SearchKind<Settings extends SearchSettings, Forecast, Outcome extends SearchOutcome> {
  name: string;
  /** Adds the command's own flags to those that are shared. */
  settings(shared: SearchSettings): Settings;
  options: Partial<RunOptions>;
  settingsOf(resumed: RunFolder): Settings;
  forecast(request: SearchRequest<Settings>, context: CommandContext): Promise<Forecast>;
  search(request: SearchRequest<Settings>, context: CommandContext, announce: Announce<Forecast>): Promise<Outcome>;
  renderPlan(forecast: Forecast, terminal: Terminal): string;
  render(outcome: Outcome, terminal: Terminal): string;
}

export async function runSearchCommand<Settings extends SearchSettings, Forecast, Outcome extends SearchOutcome>(
  kind: SearchKind<Settings, Forecast, Outcome>,
  args: string[],
  flags: SearchFlags,
): Promise<number> {
  const words = [...args];
  const json = takeJsonPath(flags.json, words);
  const request = requestOf(kind, words[0], flags);
  const terminal = terminalOf('stdout');

  if (flags.dryRun) {
    const forecast = await kind.forecast(request, quietContext(flags));
    deliver(json, forecast, () => `${kind.renderPlan(forecast, terminal)}\nThis was a dry run: nothing was started.`);
    return EXIT.pass;
  }
  const announce: Announce<Forecast> = (forecast, warnings) => {
    if (warnings.length > 0) tell(renderProblems(warnings, 'warning', terminalOf('stderr')));
    tell(kind.renderPlan(forecast, terminalOf('stderr')));
  };
  return withContext(flags, async (context) => {
    const outcome = await kind.search(request, context, announce);
    const { stop, diff, applied, scripted } = outcome;
    if (json === true && stop) tell(`${stop.message}\nResume with: ${outcome.resume_command}`);
    deliver(json, outcome, () => kind.render(outcome, terminal));
    if (stop) return stop.from_api ? EXIT.refused : EXIT.unmeasured;
    return request.apply && diff !== null && !applied && !scripted ? EXIT.unmeasured : EXIT.pass;
  });
}

function requestOf<Settings extends SearchSettings>(
  kind: Pick<SearchKind<Settings, never, never>, 'name' | 'settings' | 'options' | 'settingsOf'>,
  given: string | undefined,
  flags: SearchFlags,
): SearchRequest<Settings> {
  const apply = flags.apply === true;
  if (flags.resume !== undefined) {
    const resume = findResumable(new Store(flags.store), flags.resume === true ? 'latest' : flags.resume, kind.name);
    return { settings: kind.settingsOf(resume), options: resumedOptions(resume, flags), apply, resume };
  }
  if (given === undefined) refuse('USAGE', null, 'No skill was named.', `Run \`skill-lab ${kind.name} <skill>\`.`);
  const { plugin, skill } = locateSkill(given);
  const { rounds, proposerModel, runs, model, concurrency, maxCostUsd } = flags;
  const options = runOptionsSchema.parse({
    ...trialOptions(flags),
    ...kind.options,
    paths: kind.options.paths ?? [plugin.root],
    runs,
    model,
    concurrency,
    maxCostUsd,
    tags: flags.tag,
    alongside: flags.alongside?.map(absolute),
    reuse: flags.fresh ? 'fresh' : 'reuse',
    writeResult: false,
  });
  return { settings: kind.settings({ file: skill.file, rounds, proposerModel }), options, apply };
}
