import { isWork } from '../model/actions.ts';
import type { Case } from '../model/case.ts';
import type { CaseResult } from '../model/case-result.ts';
import type { Experiment } from '../model/experiment.ts';
import { flagsToRepeat } from '../model/option-roles.ts';
import { type RunOptions, runOptionsSchema } from '../model/options.ts';
import type { Scope } from '../model/scorecard.ts';
import { canTune } from '../plan/tune-probes.ts';
import { isWithin } from '../system/paths.ts';

type Show = (path: string) => string;
type OptionName = keyof RunOptions;

/** The options for which both searches have a flag. */
const SEARCH_OPTIONS: OptionName[] = [
  'model',
  'allowTools',
  'disallowTools',
  'allowDomains',
  'allowSockets',
  'offline',
  'effort',
  'pluginOptions',
  'env',
  'sandbox',
  'alongside',
  'timeoutSeconds',
  'claude',
  'modelScript',
];
/** The options without which a search still sees the failures that the run saw. */
const IMMATERIAL: OptionName[] = ['ablation', 'profile', 'keepGoing', 'votes', 'reuseAcrossUpdates', 'judgeModel'];

/** What a report needs in order to print commands that carry on from this run. `options` must hold no secret. */
export function scopeOf(experiment: Experiment, options: RunOptions, results: CaseResult[], show: Show): Scope {
  const flags = (flag: string, values: (string | number | undefined)[]): string[] =>
    values.flatMap((value) => (value === undefined ? [] : [flag, String(value)]));
  return {
    paths: options.paths.map(show),
    filters: [
      ...flags('--case', options.cases),
      ...flags('--scenario', options.scenarios),
      ...flags('--tag', options.tags),
      ...flags('--skill', options.skills),
    ],
    comparison: [...flags('--against', [options.against]), ...flags('--min-delta', [options.minDelta])],
    amount: [...flags('--runs', [options.runs]), ...flags('--max-runs', [options.maxRuns])],
    searches: searchesOf(
      experiment.cases.map((planned) => planned.case),
      results,
      options,
      show,
    ),
  };
}

/** The searches that would start, for each skill that fell short or did not load. */
function searchesOf(cases: Case[], results: CaseResult[], options: RunOptions, show: Show): Scope['searches'] {
  const flagsOf = (names: OptionName[]): string[] =>
    flagsToRepeat(
      runOptionsSchema.parse(Object.fromEntries(names.map((name) => [name, options[name]]))),
      runOptionsSchema.parse({}),
      show,
    );
  const others = (Object.keys(options) as OptionName[]).filter(
    (name) => !SEARCH_OPTIONS.includes(name) && !IMMATERIAL.includes(name),
  );
  // A rehearsal's script need not answer a proposer.
  if (options.modelScript !== undefined || flagsOf(others).length > 0) return [];
  const wanting = new Set(
    results
      .filter(({ verdict, arms }) => verdict !== 'PASS' || arms.with.fired === 0)
      .map(({ target, subject }) => `${target}:${subject.name}`),
  );
  return [...new Set(cases.flatMap(({ target }) => target ?? []))].flatMap((plugin) => {
    const own = cases.filter(({ target }) => target === plugin);
    const isOutside = own.some(({ file }) => !isWithin(plugin.root, file));
    const suites = (flag: string): string[] => (isOutside ? options.paths.flatMap((path) => [flag, show(path)]) : []);
    return plugin.skills
      .filter(({ name }) => wanting.has(`${plugin.name}:${name}`))
      .map((skill) => {
        const path = show(skill.dir ?? skill.file);
        const isTested = own.some(({ action, subject }) => isWork(action.kind) && subject.name === skill.name);
        return {
          target: plugin.name,
          skill: skill.name,
          tune: canTune(own, skill) ? [path, ...suites('--probes'), ...flagsOf(SEARCH_OPTIONS)] : undefined,
          improve: isTested ? [path, ...suites('--suite'), ...flagsOf([...SEARCH_OPTIONS, 'judgeModel'])] : undefined,
        };
      });
  });
}
