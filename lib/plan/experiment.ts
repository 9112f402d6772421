import { isHookTest } from '../model/actions.ts';
import type { Case, CaseSettings, SelectionRule } from '../model/case.ts';
import type { Grader } from '../model/grader.ts';
import { hasAgentMock } from '../model/mock.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import type { ArmName } from '../model/trial.ts';
import type { Dependencies } from '../target/dependencies.ts';
import { type Grants, grantsFor, NO_GRANTS } from './grants.ts';
import { oldRequest } from './arms.ts';
import { promptWith, promptWithout, selectionRules } from './prompts.ts';

export interface PlannedArm {
  name: ArmName;
  /** The version of the target that it loads. */
  plugin: Plugin | null;
  /** Dependencies, and the plugins loaded alongside. */
  others: Plugin[];
  prompt: string;
  /** With its plugin's prefix. */
  agent: string | null;
  graders: Grader[];
}

/** Why a case's trials are not run. */
export interface Blocked {
  status: 'missing-plugin' | 'infra-error' | 'skipped';
  reason: string;
}

export interface PlannedCase {
  case: Case;
  /** The case's own, under the flags. Models may still be aliases. */
  settings: CaseSettings;
  selection: SelectionRule[];
  grants: Grants;
  arms: PlannedArm[];
  blocked: Blocked | null;
}

export interface PlanContext {
  options: RunOptions;
  canRunBash: boolean;
  alongside: Plugin[];
  dependenciesOf(plugin: Plugin): Dependencies;
  /** How to supply an unmet dependency, in the words of the command that is running. */
  dependencyFix: string;
  /** Gives a target's old version, where the run compares versions. */
  oldVersionOf?: (plugin: Plugin) => Plugin | undefined;
}

export function planCase(of: Case, context: PlanContext): PlannedCase {
  const { options } = context;
  const isCall = of.action.kind === 'hook-call';
  const settings: CaseSettings = {
    ...of.settings,
    runs: options.runs ?? of.settings.runs,
    threshold: of.settings.allOrNothing ? of.settings.threshold : (options.threshold ?? of.settings.threshold),
    baseline:
      of.action.kind === 'conversation' &&
      (options.ablation ? options.ablation === 'with-without' : of.settings.baseline && !context.oldVersionOf),
    model: options.model ?? of.settings.model,
    judgeModel: options.judgeModel ?? of.settings.judgeModel,
    votes: options.votes ?? of.settings.votes,
    timeoutSeconds: options.timeoutSeconds ?? of.settings.timeoutSeconds,
  };
  return {
    case: of,
    settings,
    selection: selectionRules(of),
    grants: of.action.kind === 'hook-call' ? NO_GRANTS : grantsFor(of, of.action, options, context.canRunBash),
    arms: planArms(of, settings, context),
    blocked: of.skip
      ? { status: 'skipped', reason: `${of.skip.message} ${of.skip.fix}` }
      : isCall
        ? null
        : missingPlugin(of, context),
  };
}

function planArms(of: Case, settings: CaseSettings, context: PlanContext): PlannedArm[] {
  const { action, target, graders } = of;
  if (action.kind === 'hook-call' || !target) {
    const prompt = action.kind === 'hook-call' ? action.stdin : action.prompt;
    return [{ name: 'with', plugin: target, others: [], prompt, agent: null, graders }];
  }
  const alongside = context.alongside.filter(({ name }) => name !== target.name);
  const withNeeds = (plugins: Plugin[]): Plugin[] =>
    [...new Set(plugins.flatMap((each) => [each, ...context.dependenciesOf(each).found]))].filter(
      ({ name }) => name !== target.name,
    );
  const loading = (name: ArmName, plugin: Plugin): PlannedArm => ({
    name,
    plugin,
    others: withNeeds([plugin, ...of.companions, ...alongside]),
    prompt: promptWith(plugin, of, action),
    agent: action.agent && `${plugin.name}:${action.agent}`,
    graders,
  });
  const without: PlannedArm = {
    name: 'without',
    plugin: null,
    others: withNeeds(alongside),
    prompt: promptWithout(target, action),
    agent: null,
    graders: graders.filter(({ withOnly }) => !withOnly),
  };
  const earlier = (plugin: Plugin): PlannedArm => {
    // Its own dependencies where they stand beside it, and otherwise today's.
    const { found, unmet } = context.dependenciesOf(plugin);
    const lent = context
      .dependenciesOf(target)
      .found.filter(({ name }) => unmet.some((id) => id.split('@')[0] === name));
    const others = withNeeds([...found, ...lent, ...of.companions, ...alongside]);
    return { name: 'old', plugin, others, graders, ...oldRequest(plugin, target, of, action) };
  };
  const old = action.kind === 'wired-hook' ? undefined : context.oldVersionOf?.(target);
  const alone: PlannedArm = { ...loading('alone', target), others: withNeeds([target]) };
  const isCrowded = action.kind === 'probe' && withNeeds([target, ...alongside]).length > alone.others.length;
  return [
    loading('with', target),
    ...(settings.baseline ? [without] : []),
    ...(old ? [earlier(old)] : []),
    ...(isCrowded ? [alone] : []),
  ];
}

function missingPlugin({ target }: Case, context: PlanContext): Blocked | null {
  if (!target) {
    const reason =
      'No plugin or skill was found for this test. Put it inside one, or under examples/<category>/<plugin>/ beside plugins/<category>/<plugin>/.';
    return { status: 'missing-plugin', reason };
  }
  const { unmet } = context.dependenciesOf(target);
  if (unmet.length === 0) return null;
  const reason = `${target.name} depends on ${unmet.join(' and ')}, which was not found, so Claude Code would drop the whole plugin. ${context.dependencyFix}`;
  return { status: 'missing-plugin', reason };
}

export function usesJudge(planned: PlannedCase): boolean {
  return planned.case.graders.some(({ type }) => type === 'judge') || mocksAskModel(planned);
}

/** The judge's model also answers for agent mocks. */
export function mocksAskModel({ case: { action } }: PlannedCase): boolean {
  return action.kind !== 'hook-call' && hasAgentMock(action.mocks);
}

/** Whether its trials are Claude Code sessions on the run's model. Hook tests are not: a wired one brings its own. */
export function usesClaude(planned: PlannedCase): boolean {
  return !isHookTest(planned.case.action.kind);
}
