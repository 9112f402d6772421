import { basename } from 'node:path';
import { outputPaths } from '../compat/outputs/plugin-eval.ts';
import { emptyCheckWarnings, findEmptyChecks } from '../grade/empty-checks.ts';
import { graderSandboxMissing } from '../grade/sandbox.ts';
import type { Host } from '../hosts/host.ts';
import { needsModel } from '../model/actions.ts';
import type { Case } from '../model/case.ts';
import type { Staging } from '../model/comparison.ts';
import { type Arm, type Experiment, type Isolation, pluginsOf } from '../model/experiment.ts';
import type { Validation } from '../model/finding.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import { type Problem, refuse } from '../model/problem.ts';
import { isShellRule } from '../model/tools.ts';
import { type OtherPlugins, usualArms } from '../plan/arms.ts';
import { type PlanContext, planExperiment, unknownEffort } from '../plan/experiment.ts';
import { grantsFor, untrustedTools } from '../plan/grants.ts';
import { hiddenAndToolchains } from '../plan/isolation.ts';
import { readPluginOptions } from '../plan/plugin-options.ts';
import { readVariables, type Variables } from '../plan/variables.ts';
import { shardOf } from '../suite/filter.ts';
import type { Suites } from '../suite/load.ts';
import { unreadableIn } from '../suite/unreadable.ts';
import { oncePerKind } from '../suite/unused-keys.ts';
import { cached } from '../system/cached.ts';
import { outermost, realPath } from '../system/paths.ts';
import { hideSecrets } from '../system/redactor.ts';
import { type Dependencies, resolveDependencies } from '../target/dependencies.ts';
import type { Targets } from '../target/locate.ts';
import type { StaleBuilds } from '../versions/untested.ts';
import { type CommandContext, hostWithJudge } from './context.ts';
import { trustIn } from './trust.ts';

/** A run that is ready to start, or to be described. Nothing changes it once it is made. */
export interface Plan extends Groundwork {
  workflow: string;
  options: RunOptions;
  host: Host;
  experiment: Experiment;
  isolation: Isolation;
  variables: Variables;
  /** The options as they may be stored: a secret has its name, and no value. */
  storable: RunOptions;
  /** The cases of every shard. */
  unsharded: Case[];
  /** What stopped a case from loading. */
  problems: Problem[];
  /** Under `--changed`, the ids of the cases that it left out. */
  notRun?: string[];
  /** Plans other cases or arms under the same flags. */
  replan(cases: Case[], arms: Arm[]): Experiment;
}

/** What is known of a run before it is planned. */
interface Groundwork {
  name: string;
  warnings: Problem[];
  /** Only `evaluate` validates its targets. */
  validation?: Validation;
  /** Present against an old version. */
  staging?: Staging;
  staleBuilds?: StaleBuilds;
}

export interface PlanRequest extends Partial<Groundwork>, Partial<Pick<PlanContext, 'blockerOf' | 'dependencyFix'>> {
  workflow: string;
  options: RunOptions;
  targets: Targets;
  /** False for a dry run, which starts nothing, not even to try the sandbox. */
  mayStart: boolean;
  arms?: Arm[];
  /** Plugins that meet dependencies, and load only where one is needed, with the cache that holds them. */
  installed?: { plugins: Plugin[]; cache: string };
}

export async function makePlan(suites: Suites, request: PlanRequest, context: CommandContext): Promise<Plan> {
  const { workflow, options, validation, staging } = request;
  const variables = readVariables(options.env, context.env);
  const host = hostWithJudge(options, context, request.installed?.cache);
  const noEffort = unknownEffort(options.effort, host);
  if (noEffort) refuse('EFFORT_UNKNOWN', null, noEffort, '');
  const cases = shardOf(suites.cases, options.shard, options.shardBySkill || staging !== undefined);
  const ifSandboxed = { hasShell: true, isTrusted: trustIn(context) };
  const runnable = cases.filter((each) => !each.skip);
  const withShell = runnable.filter((each) => grantsFor(each, options, ifSandboxed).rules.some(isShellRule));
  const paid = options.modelScript === undefined && withShell.some(({ action }) => needsModel(action.kind));
  const asked = { mayStart: request.mayStart, paid, signal: context.signal };
  const noSandbox = options.sandbox && withShell.length > 0 ? await host.sandboxProblem(asked) : null;
  const planContext: PlanContext = {
    ...findOtherPlugins(request),
    overrides: options,
    hasShell: noSandbox === null,
    isTrusted: ifSandboxed.isTrusted,
    dependencyFix: request.dependencyFix ?? 'Pass its folder with --alongside DIR.',
    blockerOf: request.blockerOf ?? (() => null),
    host,
    usualEffort: host.account().effort,
  };
  const experiment = planExperiment(cases, request.arms ?? usualArms(), planContext);
  const others = experiment.cases.flatMap(({ arms }) => arms.flatMap((arm) => arm.others));
  // Every shard is given the same flags.
  const plugins = [
    ...suites.cases.flatMap(({ target, companions }) => [target ?? [], companions].flat()),
    ...experiment.cases.flatMap(({ arms }) => arms.flatMap(pluginsOf)),
  ];
  const pluginOptions = readPluginOptions(options.pluginOptions, plugins, context);
  hideSecrets(pluginOptions.secrets);
  const warnings = [
    noSandbox ?? [],
    options.sandbox ? graderSandboxMissing(runnable, context.env) : [],
    runnable.flatMap((each) => untrustedTools(each, options, ifSandboxed)),
    host.leavesOut?.(experiment.cases) ?? [],
    suites.warnings ?? [],
    suites.cases.flatMap((each) => each.warnings),
    emptyCheckWarnings(await findEmptyChecks(runnable)),
    others.flatMap(unreadableIn),
    request.warnings ?? [],
  ];

  const { sandbox, allowDomains, allowSockets, offline, disallowTools, isolateConfig, projectDir } = options;
  const suitePaths = outermost([...suites.paths, ...outputPaths(options), context.store.root]);
  const kept = { suitePaths, others: [...host.account().privatePaths, ...options.paths], variables: variables.env };
  return Object.freeze({
    workflow,
    name: request.name ?? nameOf(suites, options),
    options,
    host,
    experiment,
    isolation: {
      sandbox,
      allowDomains,
      allowSockets,
      offline,
      pluginOptions: pluginOptions.entries,
      disallowTools,
      isolateConfig,
      projectDir,
      variables: variables.env,
      suitePaths,
      ...hiddenAndToolchains(experiment, kept, context.env),
    },
    variables: { ...variables, secrets: { ...variables.secrets, ...pluginOptions.secrets } },
    storable: { ...options, env: variables.storable, pluginOptions: pluginOptions.storable },
    unsharded: suites.cases,
    problems: suites.problems,
    warnings: oncePerKind(warnings.flat()),
    validation,
    staging,
    staleBuilds: request.staleBuilds,
    replan: (some: Case[], arms: Arm[]) => planExperiment(some, arms, planContext),
  });
}

function findOtherPlugins({ options, targets, installed }: PlanRequest): OtherPlugins {
  const alongside = options.alongside.map((path) => pluginAt(path, targets));
  const resolved = new Map<Plugin, Dependencies>();
  const given = [...alongside, ...(installed?.plugins ?? [])];
  const dependenciesOf = (plugin: Plugin): Dependencies =>
    cached(resolved, plugin, () => resolveDependencies(plugin, given, targets));
  return { alongside, dependenciesOf };
}

export function pluginAt(path: string, targets: Targets): Plugin {
  const fix = 'Give a folder that has .claude-plugin/plugin.json or SKILL.md.';
  return (
    targets.at(realPath(path)) ?? refuse('PLUGIN_MISSING', { file: path }, 'There is no plugin or skill here.', fix)
  );
}

function nameOf({ cases }: Suites, options: RunOptions): string {
  const [name, ...others] = new Set(cases.map(({ target }) => target?.name));
  return name && others.length === 0
    ? name
    : basename(realPath(options.paths[0] ?? '.')).replace(/\.\w+$/, '') || 'all';
}
