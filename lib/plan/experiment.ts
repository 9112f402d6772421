import type { Host } from '../hosts/host.ts';
import { ACTIONS, needsModel } from '../model/actions.ts';
import type { Case } from '../model/case.ts';
import { type Arm, type Blocked, type Experiment, type PlannedCase, pluginsOf } from '../model/experiment.ts';
import { hostName } from '../model/host.ts';
import { judgeModelOf } from '../model/model-name.ts';
import type { RunOptions } from '../model/options.ts';
import { projectGrants } from '../model/request.ts';
import { type OtherPlugins, planArm } from './arms.ts';
import { type GrantContext, grantsFor, type ToolFlags } from './grants.ts';
import { ownSkill } from './own-skill.ts';
import { unsetOptions } from './plugin-options.ts';
import { selectionRules } from './prompts.ts';

/** Judges are less accurate with more, and each further call reads the evidence again. */
export const CRITERIA_PER_CALL = 10;

/** The flags that win over a case's own settings and tools. */
export type Overrides = Partial<RunOptions> & ToolFlags;

export interface PlanContext extends OtherPlugins, GrantContext {
  overrides: Overrides;
  /** How to supply an unmet dependency, in the words of the command that is running. */
  dependencyFix: string;
  /** Why a case's target is too broken to pay for; null if it is not. */
  blockerOf(testCase: Case): Blocked | null;
  host?: Host;
  /** The user's own, for a case that has none. */
  usualEffort?: string;
}

export function planExperiment(cases: Case[], arms: Arm[], context: PlanContext): Experiment {
  const planned = cases.map((testCase) => planCase(testCase, arms, context));
  const { overrides } = context;
  return Object.freeze({
    cases: Object.freeze(planned),
    judgePrompt: overrides.judgePrompt,
    projectGrants: projectGrants(overrides),
  });
}

function planCase(testCase: Case, arms: Arm[], context: PlanContext): PlannedCase {
  const { overrides } = context;
  const { action, settings: own } = testCase;
  // Where an old version is the baseline, a `without` arm runs only on request.
  const hasVersions = arms.some(({ isBaseline, loads }) => isBaseline && loads !== 'nothing');
  const only = overrides.ablation === 'skill' ? ownSkill(testCase) : undefined;
  const isAsked = overrides.ablation === 'with-without' || only !== undefined;
  const wantsBaseline = overrides.ablation ? isAsked : own.baseline && !hasVersions;
  const settings: PlannedCase['settings'] = {
    ...own,
    runs: overrides.runs ?? own.runs,
    threshold: own.allOrNothing ? own.threshold : (overrides.threshold ?? own.threshold),
    baseline: ACTIONS[action.kind].hasBaseline && wantsBaseline,
    model: overrides.model ?? own.model,
    effort: needsModel(action.kind) ? (overrides.effort ?? own.effort ?? context.usualEffort ?? null) : null,
    judgeModel: judgeModelOf(overrides, own.judgeModel),
    votes: overrides.votes ?? own.votes,
    criteriaPerCall: overrides.criteriaPerCall ?? CRITERIA_PER_CALL,
    timeoutSeconds: overrides.timeoutSeconds ?? own.timeoutSeconds,
  };
  const planned = arms.flatMap(
    (arm) => (arm.fits(action.kind, settings) && planArm(arm, testCase, context, only)) || [],
  );
  const whole: PlannedCase = {
    case: testCase,
    settings: Object.freeze(settings),
    selection: selectionRules(testCase),
    grants: grantsFor(testCase, overrides, context),
    arms: Object.freeze(planned.map((arm) => Object.freeze(arm))),
    blocked: whyBlocked(testCase, context),
  };
  return Object.freeze({ ...whole, blocked: whole.blocked ?? whySkipped(whole, context) });
}

/** What is wrong with a level of effort; null if nothing is. */
export function unknownEffort(effort: string | null | undefined, { id, efforts }: Host): string | null {
  if (typeof effort !== 'string' || !efforts || efforts.includes(effort)) return null;
  return `${hostName({ host: id })} has no effort "${effort}". Choose from: ${efforts.join(', ')}.`;
}

function whySkipped(planned: PlannedCase, { host, overrides, alongside }: PlanContext): Blocked | null {
  const lacking = host && (host.lacks?.(planned) ?? unknownEffort(planned.settings.effort, host));
  if (lacking) return { status: 'skipped', reason: lacking, hostLacks: true };
  if (host?.ignoresPluginOptions || ACTIONS[planned.case.action.kind].runsIn === 'shell') return null;
  // A plugin that only crowds the others need not work.
  const needed = planned.arms.flatMap(pluginsOf).filter((plugin) => !alongside.includes(plugin));
  const [reason] = needed.flatMap((plugin) => unsetOptions(plugin, overrides.pluginOptions ?? []) ?? []);
  return reason ? { status: 'skipped', reason } : null;
}

function whyBlocked(testCase: Case, context: PlanContext): Blocked | null {
  const { skip, target, action } = testCase;
  if (skip) return { status: 'skipped', reason: `${skip.message} ${skip.fix}` };
  if (ACTIONS[action.kind].runsIn === 'shell') return null;
  if (!target) {
    const reason =
      'No plugin or skill was found for this test. Put it inside one, or under examples/<category>/<plugin>/ beside plugins/<category>/<plugin>/.';
    return { status: 'missing-plugin', reason };
  }
  const { unmet } = context.dependenciesOf(target);
  if (unmet.length === 0) return context.blockerOf(testCase);
  const reason = `${target.name} depends on ${unmet.join(' and ')}, which was not found, so Claude Code would drop the whole plugin. ${context.dependencyFix}`;
  return { status: 'missing-plugin', reason };
}
