import { type ActionKind, needsModel } from './actions.ts';
import type { Case, CaseSettings, SelectionRule } from './case.ts';
import type { Grader } from './grader.ts';
import { hasAgentMock } from './mock.ts';
import type { RunOptions } from './options.ts';
import type { Plugin } from './plugin.ts';
import type { ProjectGrants } from './request.ts';

/** One set-up in which cases run. */
export interface Arm {
  name: string;
  /** Today's target, none, or for each target another version. A target that the map lacks has no such arm. */
  loads: 'current' | 'nothing' | ReadonlyMap<Plugin, Plugin>;
  /** Whether the plugins of `--alongside` load too. */
  withAlongside: boolean;
  /** Whether the target is measured against it. */
  isBaseline: boolean;
  fits(kind: ActionKind, settings: CaseSettings): boolean;
}

/** An arm as it applies to one case. */
export interface PlannedArm extends Pick<Arm, 'name' | 'isBaseline'> {
  /** The version of the target that it loads. */
  plugin: Plugin | null;
  /** Dependencies, and the plugins loaded alongside. */
  others: Plugin[];
  prompt: string;
  turns: string[];
  /** With its plugin's prefix. */
  agent: string | null;
  graders: Grader[];
}

/** The tools of a case. They are the same in every arm. */
export interface Grants {
  /** Whether the host's usual tools exist in the session, beside those named here. */
  usual: boolean;
  /** One that no rule grants is refused, which shows whether it is needed. */
  offered: string[];
  /** Permission rules: a name, or a name with a pattern. */
  rules: string[];
  /** Bash would be among them, if there were a sandbox to run it in. */
  lacksSandbox: boolean;
}

/** Why a case's trials are not run. */
export interface Blocked {
  status: 'missing-plugin' | 'infra-error' | 'skipped';
  reason: string;
  /** The case is sound, and needs what this host lacks. */
  hostLacks?: true;
}

export interface PlannedCase {
  readonly case: Case;
  /** The case's own, under the flags. Models may still be aliases. */
  readonly settings: CaseSettings & { criteriaPerCall: number };
  readonly selection: SelectionRule[];
  readonly grants: Grants;
  /** The first is the one that is scored. */
  readonly arms: readonly PlannedArm[];
  readonly blocked: Blocked | null;
  /** Trials of a named namespace are reused only within it. Absent for an evaluation's. */
  readonly cacheNamespace?: string;
}

/** What is to be measured. It is frozen, and a dry run prints it. */
export interface Experiment {
  readonly cases: readonly PlannedCase[];
  /** Text added to the judge's instructions. */
  readonly judgePrompt?: string;
  readonly projectGrants?: ProjectGrants;
}

/** What the trials of a run may reach. */
export interface Isolation
  extends Pick<
    RunOptions,
    | 'sandbox'
    | 'allowDomains'
    | 'allowSockets'
    | 'offline'
    | 'pluginOptions'
    | 'disallowTools'
    | 'isolateConfig'
    | 'projectDir'
  > {
  /** Those given with `--env`. */
  variables: Record<string, string>;
  /** The suites and the store: reading one of these fails a hard gate. */
  suitePaths: string[];
  /** All that a shell must not see: the home, the repositories, the targets' originals. One may lie below another. */
  hidden: string[];
  /** The files and folders below those that it may still read, and never write. None holds a hidden path. */
  toolchains: string[];
}

/** The same experiment with trials of its own, which no measurement outside the namespace has seen or will see. */
export function inCacheNamespace(experiment: Experiment, cacheNamespace: string): Experiment {
  return { ...experiment, cases: experiment.cases.map((planned) => ({ ...planned, cacheNamespace })) };
}

export function pluginsOf({ plugin, others }: Pick<PlannedArm, 'plugin' | 'others'>): Plugin[] {
  return plugin ? [plugin, ...others] : others;
}

/** Whether its trials are sessions on the run's model. */
export function usesModel(planned: PlannedCase): boolean {
  return needsModel(planned.case.action.kind);
}

export function usesJudge(planned: PlannedCase): boolean {
  return planned.case.graders.some(({ type }) => type === 'judge') || mocksAskModel(planned);
}

/** The judge's model also answers for agent mocks. */
export function mocksAskModel({ case: { action } }: PlannedCase): boolean {
  return 'mocks' in action && hasAgentMock(action.mocks);
}
