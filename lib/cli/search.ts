import { MOST_ROUNDS, type Options } from '../model/option-table.ts';
import { refuse } from '../model/problem.ts';
import { changed, type Request, toRunOptions } from '../model/request.ts';
import type { SearchPlan, SearchSettings } from '../model/search.ts';
import { renderImprovement, renderImprovePlan } from '../report/improvement.ts';
import { projectFileLine } from '../report/plan.ts';
import { renderProblems } from '../report/problems.ts';
import type { Terminal } from '../report/terminal-text.ts';
import { wrap } from '../report/terminal-text.ts';
import { renderTrimming, renderTrimPlan } from '../report/trimming.ts';
import { renderTunePlan, renderTuning } from '../report/tuning.ts';
import { findResumable, resumedOptions } from '../runs/resume.ts';
import { IMPROVE } from '../search/improve/improve.ts';
import type { KindOutcome, KindTypes, SearchKind } from '../search/kind.ts';
import { type Announce, forecastSearch, runSearch, type SearchRequest } from '../search/run.ts';
import { readState } from '../search/state.ts';
import { TRIM } from '../search/trim/trim.ts';
import { oneLine } from '../search/tune/edit.ts';
import { TUNE } from '../search/tune/tune.ts';
import { Store } from '../store/store.ts';
import { displayPath } from '../system/paths.ts';
import { locateSkill } from '../target/locate-skill.ts';
import { resolveRequest } from '../target/project-file.ts';
import { quietContext, withContext } from './context.ts';
import { EXIT } from './exit-code.ts';
import { deliver, takeJsonPath } from './json-flag.ts';
import { tell, terminalOf } from './output.ts';
import { parse } from './parse.ts';
import { commandFor, givenTo } from './request.ts';

interface SearchCommand<T extends KindTypes> {
  kind: SearchKind<T>;
  summary: string;
  /** The option that names its cases. */
  suites: 'suite' | 'probes';
  /** Adds the command's own options to those that are shared. */
  settings(shared: SearchSettings, options: Options): T['settings'];
  renderPlan(forecast: SearchPlan & T['forecast'], terminal: Terminal, isDryRun?: boolean): string;
  render(outcome: KindOutcome<T>, terminal: Terminal, location: string): string;
}

export function runImprove(args: string[]): Promise<number> {
  return run(args, {
    kind: IMPROVE,
    summary: "Searches for small edits to a skill's text that fix its failing cases.",
    suites: 'suite',
    settings: (shared, { labels }) => ({ ...shared, labels }),
    renderPlan: renderImprovePlan,
    render: renderImprovement,
  });
}

export function runTune(args: string[]): Promise<number> {
  return run(args, {
    kind: TUNE,
    summary: 'Searches for a description with which a skill triggers better.',
    suites: 'probes',
    settings: (shared, { maxChars = 600, candidate = [] }) => ({
      ...shared,
      maxChars,
      candidates: candidate.map(oneLine),
    }),
    renderPlan: renderTunePlan,
    render: renderTuning,
  });
}

export function runTrim(args: string[]): Promise<number> {
  return run(args, {
    kind: TRIM,
    summary: "Finds the parts of a skill's text that its cases can do without, and tests the shorter skill.",
    suites: 'suite',
    settings: (shared, { rounds = MOST_ROUNDS, minDelta = -0.15 }) => ({ ...shared, rounds, minDelta }),
    renderPlan: renderTrimPlan,
    render: renderTrimming,
  });
}

async function run<T extends KindTypes>(args: string[], search: SearchCommand<T>): Promise<number> {
  const { kind, summary, renderPlan, render } = search;
  const command = commandFor(kind.name)
    .argument('[skill]', "a skill's folder or file, or its name in the plugin around this folder")
    .optionsGroup('Output:')
    .option('--json [file]', 'the result as JSON, on stdout or in a .json file');
  const paths = [...parse(command, args, summary).args];
  const json = takeJsonPath(command.opts().json, paths);
  const asked = resolveRequest(kind.name, { ...givenTo(command), paths });
  const flags = asked.options;
  const request = requestOf(search, asked);
  // It is among the search's settings. The run's scorecard would take it for a gate of `evaluate`.
  request.options.minDelta = undefined;
  const terminal = terminalOf('stdout');
  const { projectFile } = request.options;
  if (projectFile) tell(wrap(terminalOf('stderr'), projectFileLine(projectFile)));

  if (flags.dryRun) {
    const forecast = await forecastSearch(kind, request, quietContext(flags));
    deliver(json, forecast, () => `${renderPlan(forecast, terminal, true)}\nThis was a dry run: nothing was started.`);
    return EXIT.pass;
  }
  const announce: Announce<SearchPlan & T['forecast']> = (forecast, warnings) => {
    if (warnings.length > 0) tell(renderProblems(warnings, 'warning', terminalOf('stderr')));
    tell(renderPlan(forecast, terminalOf('stderr')));
  };
  return withContext(flags, async (context) => {
    const outcome = await runSearch(kind, request, context, announce);
    const { stop, diff, applied, scripted } = outcome;
    if (json === true && stop) tell(`${stop.message}\nResume with: ${outcome.resume_command}`);
    const { dir } = request.resume ?? context.store.findRun(outcome.run_id);
    deliver(json, outcome, () => render(outcome, terminal, displayPath(dir)));
    if (stop) return stop.from_api ? EXIT.refused : EXIT.unmeasured;
    return request.apply && diff !== null && !applied && !scripted ? EXIT.unmeasured : EXIT.pass;
  });
}

function requestOf<T extends KindTypes>(search: SearchCommand<T>, request: Request): SearchRequest<T['settings']> {
  const { kind, suites } = search;
  const { options } = request;
  const { apply = false, rounds = 3, proposerModel = 'sonnet' } = options;
  const [given] = options.paths ?? [];
  if (options.resume) {
    const resume = findResumable(
      new Store(options.store),
      options.resume === true ? 'latest' : options.resume,
      kind.name,
    );
    const { settings } = readState(kind, resume);
    const named = changed(request, { paths: given === undefined ? undefined : [locateSkill(given).skill.file] });
    return {
      settings,
      options: resumedOptions(resume, named, { search: { settings, suites } }),
      apply,
      resume,
    };
  }
  if (given === undefined) refuse('USAGE', null, 'No skill was named.', `Run \`skill-lab ${kind.name} <skill>\`.`);
  const { plugin, skill } = locateSkill(given);
  return {
    settings: search.settings({ file: skill.file, rounds, proposerModel }, options),
    options: toRunOptions(changed(request, { paths: options[suites] ?? [plugin.root], writeResult: false })),
    apply,
  };
}
