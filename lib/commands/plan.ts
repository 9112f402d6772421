import { basename } from 'node:path';
import { sandboxMissing, sandboxProblem } from '../hosts/claude/sandbox.ts';
import type { Case } from '../model/case.ts';
import type { Validation } from '../model/finding.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import { type Problem, refuse } from '../model/problem.ts';
import type { Criterion } from '../model/scorecard.ts';
import { toolName } from '../model/tools.ts';
import { type PlanContext, type PlannedCase, planCase } from '../plan/experiment.ts';
import { shardOf } from '../suite/filter.ts';
import type { Suites } from '../suite/load.ts';
import { oncePerKind } from '../suite/omissions.ts';
import { unreadableIn } from '../suite/unreadable.ts';
import { realPath } from '../system/paths.ts';
import { type Dependencies, resolveDependencies } from '../target/dependencies.ts';
import type { Targets } from '../target/locate.ts';

/** A run that is ready to start, or to be described. */
export interface Prepared {
  workflow: string;
  name: string;
  options: RunOptions;
  plan: PlannedCase[];
  /** The cases of every shard. */
  unsharded: Case[];
  /** What stopped a case from loading. */
  problems: Problem[];
  warnings: Problem[];
  /** Gates that were decided before any trial. */
  gates: Criterion[];
  suitePaths: string[];
  /** Only `evaluate` validates its targets. */
  validation?: Validation;
}

export interface Preparation extends Pick<PlanContext, 'options' | 'oldVersionOf'> {
  workflow: string;
  targets: Targets;
  /** Start nothing, not even to try the sandbox. */
  dry: boolean;
  /** Plugins that meet dependencies, and load only where one is needed. */
  available?: Plugin[];
  dependencyFix?: string;
}

export function pluginAt(path: string, targets: Targets): Plugin {
  const fix = 'Give a folder that has .claude-plugin/plugin.json or SKILL.md.';
  return (
    targets.at(realPath(path)) ?? refuse('PLUGIN_MISSING', { file: path }, 'There is no plugin or skill here.', fix)
  );
}

export async function prepare(suites: Suites, preparation: Preparation): Promise<Prepared> {
  const { options, targets, workflow } = preparation;
  const alongside = options.alongside.map((path) => pluginAt(path, targets));
  const given = [...alongside, ...(preparation.available ?? [])];
  const resolved = new Map<Plugin, Dependencies>();
  const dependenciesOf = (plugin: Plugin): Dependencies => {
    const dependencies = resolved.get(plugin) ?? resolveDependencies(plugin, given, targets);
    resolved.set(plugin, dependencies);
    return dependencies;
  };
  const dependencyFix = preparation.dependencyFix ?? 'Pass its folder with --alongside DIR.';
  const planWith = (canRunBash: boolean): PlannedCase[] =>
    shardOf(suites.cases, options.shard).map((each) =>
      planCase(each, { ...preparation, canRunBash, alongside, dependenciesOf, dependencyFix }),
    );

  const hopeful = planWith(true);
  const wantsSandbox =
    options.sandbox &&
    hopeful.some(({ blocked, grants }) => !blocked && grants.rules.some((rule) => toolName(rule) === 'Bash'));
  const noSandbox = wantsSandbox ? (preparation.dry ? sandboxMissing() : await sandboxProblem()) : null;
  const others = hopeful.flatMap(({ arms }) => arms.flatMap((arm) => arm.others));
  const warnings = [
    ...(suites.warnings ?? []),
    ...suites.cases.flatMap((each) => each.warnings),
    ...others.flatMap(unreadableIn),
  ];
  return {
    workflow,
    name: nameOf(suites, options),
    options,
    plan: noSandbox ? planWith(false) : hopeful,
    unsharded: suites.cases,
    problems: suites.problems,
    warnings: [...(noSandbox ? [noSandbox] : []), ...oncePerKind(warnings)],
    gates: [],
    suitePaths: suites.paths,
  };
}

function nameOf({ cases }: Suites, options: RunOptions): string {
  const [name, ...others] = new Set(cases.map(({ target }) => target?.name));
  return name && others.length === 0
    ? name
    : basename(realPath(options.paths[0] ?? '.')).replace(/\.\w+$/, '') || 'all';
}
