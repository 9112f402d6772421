import type { Options } from '../model/option-table.ts';
import { refuse } from '../model/problem.ts';
import { changed, type Request, toRunOptions } from '../model/request.ts';
import type { SearchOutcome, SearchSettings } from '../model/search.ts';
import { renderProblems } from '../report/problems.ts';
import type { Terminal } from '../report/terminal-text.ts';
import type { CommandContext } from '../runs/context.ts';
import { resolveRequest } from '../runs/request.ts';
import { findResumable, resumedOptions } from '../runs/resume.ts';
import type { Announce, SearchRequest } from '../search/run.ts';
import { type RunFolder, Store } from '../store/store.ts';
import { locateSkill } from '../target/locate-skill.ts';
import { quietContext, withContext } from './context.ts';
import { EXIT } from './exit-code.ts';
import { deliver, takeJsonPath } from './json-flag.ts';
import { tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';
import { commandFor, givenTo } from './request.ts';

/** What tells one kind of search from another. */
export interface SearchKind<Settings extends SearchSettings, Forecast, Outcome extends SearchOutcome> {
  name: string;
  summary: string;
  /** The option that names its cases. */
  suites: 'suite' | 'probes';
  /** Adds the command's own options to those that are shared. */
  settings(shared: SearchSettings, options: Options): Settings;
  settingsOf(resumed: RunFolder): Settings;
  forecast(request: SearchRequest<Settings>, context: CommandContext): Promise<Forecast>;
  search(request: SearchRequest<Settings>, context: CommandContext, announce: Announce<Forecast>): Promise<Outcome>;
  renderPlan(forecast: Forecast, terminal: Terminal): string;
  render(outcome: Outcome, terminal: Terminal): string;
}

export async function runSearchCommand<Settings extends SearchSettings, Forecast, Outcome extends SearchOutcome>(
  args: string[],
  kind: SearchKind<Settings, Forecast, Outcome>,
): Promise<number> {
  const command = commandFor(kind.name)
    .argument('[skill]', "a skill's folder or file, or its name in the plugin around this folder")
    .optionsGroup('Output:')
    .option('--json [file]', 'the result as JSON, on stdout or in a .json file');
  const paths = [...parse(command, args, kind.summary).args];
  const json = takeJsonPath(command.opts().json, paths);
  const asked = resolveRequest(kind.name, { ...givenTo(command), paths });
  const flags = asked.options;
  const request = requestOf(kind, asked);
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
  kind: Pick<SearchKind<Settings, never, never>, 'name' | 'suites' | 'settings' | 'settingsOf'>,
  request: Request,
): SearchRequest<Settings> {
  const { options } = request;
  const { apply = false, rounds = 3, proposerModel = 'sonnet' } = options;
  const [given] = options.paths ?? [];
  if (options.resume) {
    const resume = findResumable(
      new Store(options.store),
      options.resume === true ? 'latest' : options.resume,
      kind.name,
    );
    const settings = kind.settingsOf(resume);
    const named = changed(request, { paths: given === undefined ? undefined : [locateSkill(given).skill.file] });
    return {
      settings,
      options: resumedOptions(resume, named, { search: { settings, suites: kind.suites } }),
      apply,
      resume,
    };
  }
  if (given === undefined) refuse('USAGE', null, 'No skill was named.', `Run \`skill-lab ${kind.name} <skill>\`.`);
  const { plugin, skill } = locateSkill(given);
  return {
    settings: kind.settings({ file: skill.file, rounds, proposerModel }, options),
    options: toRunOptions(changed(request, { paths: options[kind.suites] ?? [plugin.root], writeResult: false })),
    apply,
  };
}
