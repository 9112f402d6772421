import { HOOK_EVENTS } from '../../model/hook.ts';
import { type Document, isRecord, type KeyPath, placeIn, valueAt } from '../../system/documents.ts';
import { closest } from '../../system/text.ts';
import { checkHandler, checkTimeout, handlerFault, ignoredKeys } from './hook-handler.ts';
import { checkMatcher } from './hook-matcher.ts';
import type { Folders } from './script.ts';
import type { ServerOwner } from './server-prefix.ts';
import { costing, type FaultAt, fault, faultsIn, type RuleViolation, refusing } from './table.ts';

/** These may be what guards a permission, so Claude Code drops the plugin before it drops one of them. */
export const GUARDS = ['PreToolUse', 'PermissionRequest', 'PreSkillShellCommand'];

export interface HookOwner {
  folders: Folders;
  plugin: ServerOwner | null;
  /** Whose hooks these are. A malformed guard takes a plugin with it, and any malformed hook takes an agent. */
  holder: 'plugin' | 'agent' | 'other';
}

/** Checks the map of events at `base`, wherever it was written. */
export function checkEvents(document: Document, base: KeyPath, owner: HookOwner): RuleViolation[] {
  return Object.entries(valueAt(document.value, base) as object).flatMap(([event, groups]: [string, unknown]) => {
    const ofEvent = faultsIn(document, ...base);
    if (!HOOK_EVENTS.includes(event)) return [unknownEvent(event, ofEvent)];
    const malformed = (path: KeyPath, message: string, fix: string): RuleViolation[] => {
      const found = fault('HOOK_INVALID', placeIn(document, ...base, event, ...path), `${event}: ${message}`, fix);
      if (owner.holder === 'plugin' && GUARDS.includes(event)) return [refusing(found)];
      return [costing(found, owner.holder === 'agent' ? 'The agent is skipped.' : 'The hook is dropped.')];
    };
    if (groups === null && owner.holder === 'other') return [];
    if (!Array.isArray(groups)) return malformed([], 'the value is not an array.', 'Put it in [ ].');
    return groups.flatMap((group: unknown, index) => {
      if (!isRecord(group) || !Array.isArray(group.hooks)) {
        const fix = 'Write {"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}.';
        return malformed([index], 'the entry has no inner "hooks" array.', fix);
      }
      const { matcher = '' } = group;
      if (typeof matcher !== 'string')
        return malformed([index, 'matcher'], '"matcher" is not a string.', 'Write "Edit|Write", or leave it out.');
      const handlers = group.hooks.flatMap((handler: unknown, position) => {
        const [key, message, fix] = handlerFault(handler) ?? [];
        if (key && message && fix) return malformed([index, 'hooks', position, key], message, fix);
        if (!isRecord(handler)) return [];
        const at = faultsIn(document, ...base, event, index, 'hooks', position);
        const settings = [...ignoredKeys(handler, 'handler', at), ...checkTimeout(handler, at)];
        return [...settings, ...checkHandler(event, handler, owner.folders, at)];
      });
      const at = faultsIn(document, ...base, event, index);
      return [...ignoredKeys(group, 'entry', at), ...checkMatcher(event, matcher, owner.plugin, at), ...handlers];
    });
  });
}

function unknownEvent(event: string, at: FaultAt): RuleViolation {
  const meant = closest(event, HOOK_EVENTS);
  if (meant)
    return at(
      'HOOK_EVENT_UNKNOWN',
      event,
      `There is no event "${event}", so its hooks never run.`,
      `Write "${meant}".`,
    );
  const message = `"${event}" is no event that we know. Unless it is a new one, its hooks never run.`;
  return at('HOOK_EVENT_UNKNOWN', event, message, "Check it against Claude Code's hooks reference.", 'portability');
}
