// A trial is hampered when its machine, and not its model or its target, kept it from using a tool that we granted.

import { pluginsOf } from '../../model/experiment.ts';
import type { Setback } from '../../model/reason.ts';
import { covers, toolName } from '../../model/tools.ts';
import { type ToolCall, toolCalls } from '../../model/transcript.ts';
import { excerpt } from '../../system/text.ts';
import { readDefinition } from '../../target/header.ts';
import type { TrialRequest } from '../host.ts';
import { sandboxError } from '../refusals.ts';
import type { Confinement } from './confinement.ts';
import type { Guard } from './guard.ts';
import { removedTools } from './policy.ts';
import type { Session } from './session.ts';

/** Says how the sandbox failed to start a command, if it did. */
export function sandboxFailure(calls: ToolCall[], sandbox: Confinement['sandbox']): Setback | null {
  const message = calls.map(sandboxError).find(Boolean);
  if (!sandbox || !message) return null;
  const sent = calls.filter(
    ({ name, outcome, output }) =>
      name === 'Bash' && (outcome === 'ok' || (outcome === 'error' && !output.startsWith('<tool_use_error>'))),
  );
  // Where every command was started, one of them printed those words itself.
  if (sandbox.starts() >= sent.length) return null;
  return { kind: 'sandbox-failed', host: 'claude', detail: excerpt(message, 160) };
}

/** Says which granted tool a managed policy denied, if one did. */
export function policyDenial(
  { observer, policy }: Session,
  request: TrialRequest,
  guard: Guard,
  { deny }: Confinement,
): Setback | null {
  const removed = removedTools(policy, request.planned.grants.rules);
  if (removed.length > 0) return { kind: 'policy-denied', tools: removed, removed: true };
  const denied = toolCalls(observer.transcript).find(
    ({ name, outcome, deniedByRule }) =>
      outcome === 'denied' &&
      request.planned.grants.rules.some((rule) => covers(rule, name)) &&
      (guard.overruled.has(name) ||
        (deniedByRule && !deny.some((rule) => reaches(rule, name)) && !skillsDeny(request))),
  );
  return denied ? { kind: 'policy-denied', tools: [denied.name], removed: false } : null;
}

/** A rule about a path holds for every tool that reads or writes files, Bash included. */
function reaches(rule: string, tool: string): boolean {
  return covers(rule, tool) || /^(Read|Edit|Write)$/.test(toolName(rule));
}

/** A skill can bring deny rules of its own, and those are the target's doing. */
function skillsDeny({ arm }: TrialRequest): boolean {
  const skills = pluginsOf(arm).flatMap((plugin) => [...plugin.skills, ...plugin.agents]);
  return skills.some(({ file }) => Object.keys(readDefinition(file).fields).some((key) => /^disallowed/.test(key)));
}
