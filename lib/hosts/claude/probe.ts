import { isProbe } from '../../model/actions.ts';
import type { Conversation } from '../../model/case.ts';
import type { ToolCall } from '../../model/transcript.ts';
import type { HostResult } from '../../model/trial.ts';

/** Claude Code refuses a hidden or unknown skill before we are asked. It would not have run for a user, so it is no choice. */
export function asProbe(hostResult: HostResult, calls: ToolCall[]): HostResult {
  return { ...hostResult, skills: hostResult.skills?.filter(({ position }) => calls[position]?.outcome !== 'error') };
}

/** A full listing drops the descriptions of the plugins that load last, so a probe's target takes that place: the worst one. */
export function loadOrder<T>(kind: Conversation['kind'], target: T | null, others: T[]): T[] {
  const own = target ? [target] : [];
  return isProbe(kind) ? [...others, ...own] : [...own, ...others];
}
