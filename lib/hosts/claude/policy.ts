// A company's managed settings outrank every flag of ours. Claude Code is asked for them, since they may come from a
// file, from device management or from a server.

import { type PlannedArm, type PlannedCase, pluginsOf } from '../../model/experiment.ts';
import { type Problem, problem } from '../../model/problem.ts';
import { withoutTools } from '../../model/reason.ts';
import { covers, isShellRule, QUESTION_TOOL, SHELL_TOOL, toolName } from '../../model/tools.ts';
import { type Failure, failure } from '../../model/trial.ts';
import { readDefinition } from '../../target/header.ts';
import type { ManagedPolicy } from './events.ts';
import { providerIn } from './providers.ts';

const ELSEWHERE = 'Use a machine without that policy.';

/** Whether requests go where the policy says, whatever our variables say. */
export function reroutes({ env }: ManagedPolicy): boolean {
  return providerIn(env) !== undefined || Boolean(env.ANTHROPIC_BASE_URL);
}

/** A session with a scripted model is promised to be free, so it must not begin where a real one would answer. */
export function scriptFault(policy: ManagedPolicy): Failure | null {
  const message = 'A managed policy of Claude Code chooses the provider, so a scripted model cannot answer here.';
  return reroutes(policy) ? failure('setup', `${message} ${ELSEWHERE}`) : null;
}

export function blocksHooks({ allowManagedHooksOnly, disableAllHooks }: ManagedPolicy): boolean {
  return Boolean(allowManagedHooksOnly || disableAllHooks);
}

/** Without its hooks a plugin is not the one that its users get, so neither a pass nor a failure would stand. */
export function hookFault(policy: ManagedPolicy, arm: PlannedArm): string | null {
  if (!blocksHooks(policy)) return null;
  const hooked = pluginsOf(arm).find(
    ({ hooks, skills }) => hooks.length > 0 || skills.some(({ file }) => readDefinition(file).fields.hooks),
  );
  return hooked ? `A managed policy of Claude Code turns off the hooks of ${hooked.name}. ${ELSEWHERE}` : null;
}

/** The granted tools that the policy denies outright. The model is not even offered them, so no denial shows. */
export function removedTools({ permissions }: ManagedPolicy, rules: string[]): string[] {
  const whole = permissions.deny.filter((rule) => /^[^(]+(\(\*\))?$/.test(rule));
  const granted = [...new Set(rules.map(toolName))].filter((tool) => tool !== QUESTION_TOOL);
  return granted.filter((tool) => whole.some((rule) => covers(rule, tool)));
}

/** The granted tools that a trial cannot count on. */
export function restrictedTools(policy: ManagedPolicy, rules: string[]): string[] {
  const overruled =
    policy.allowManagedPermissionRulesOnly &&
    rules.some(isShellRule) &&
    !policy.permissions.allow.some((rule) => /^Bash(\(\*\))?$/.test(rule));
  return [...new Set([...removedTools(policy, rules), ...(overruled ? [SHELL_TOOL] : [])])];
}

export function toolWarning(policy: ManagedPolicy, cases: readonly PlannedCase[]): Problem[] {
  const tools = restrictedTools(
    policy,
    cases.flatMap(({ blocked, grants }) => (blocked ? [] : grants.rules)),
  );
  if (tools.length === 0) return [];
  const message = `A managed policy of Claude Code denies ${tools.join(', ')}, so a trial that falls short may get no verdict.`;
  return [problem('MANAGED_POLICY', null, message, withoutTools(tools))];
}
