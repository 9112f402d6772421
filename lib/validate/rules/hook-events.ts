import { HOOK_EVENTS } from '../../model/hook.ts';
import type { Place } from '../../model/problem.ts';
import { type Document, isRecord, type KeyPath, valueAt } from '../../system/documents.ts';
import { closest } from '../../system/text.ts';
import { checkHandler, checkTimeout, handlerFault, ignoredKeys } from './hook-handler.ts';
import { checkMatcher } from './hook-matcher.ts';
import { placeIn } from './json-file.ts';
import type { Folders } from './script.ts';
import type { ServerOwner } from './server-prefix.ts';
import { fault, type RuleViolation, refusing } from './table.ts';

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
    // Finding a line parses the file again, so a place is made only for a fault.
    const at =
      (...path: KeyPath) =>
      (): Place =>
        placeIn(document, ...base, event, ...path);
    if (!HOOK_EVENTS.includes(event)) return [unknownEvent(event, at()())];
    const malformed = (place: () => Place, message: string, fix: string): RuleViolation[] => {
      const found = fault('HOOK_INVALID', place(), `${event}: ${message}`, fix);
      if (owner.holder === 'plugin' && GUARDS.includes(event)) return [refusing(found)];
      const loss = owner.holder === 'agent' ? 'The agent is skipped.' : 'The hook is dropped.';
      return [{ ...found, message: `${found.message} ${loss}` }];
    };
    if (groups === null && owner.holder === 'other') return [];
    if (!Array.isArray(groups)) return malformed(at(), 'the value is not an array.', 'Put it in [ ].');
    return groups.flatMap((group: unknown, index) => {
      if (!isRecord(group) || !Array.isArray(group.hooks)) {
        return malformed(
          at(index),
          'the entry has no inner "hooks" array.',
          'Write {"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}.',
        );
      }
      const { matcher = '' } = group;
      if (typeof matcher !== 'string')
        return malformed(at(index, 'matcher'), '"matcher" is not a string.', 'Write "Edit|Write", or leave it out.');
      const handlers = group.hooks.flatMap((handler: unknown, position) => {
        const [key, message, fix] = handlerFault(handler) ?? [];
        if (key && message && fix) return malformed(at(index, 'hooks', position, key), message, fix);
        const place = (name: string): Place => at(index, 'hooks', position, name)();
        if (!isRecord(handler)) return [];
        return [
          ...ignoredKeys(handler, 'handler', place),
          ...checkTimeout(handler, place),
          ...checkHandler(event, handler, owner.folders, place),
        ];
      });
      return [
        ...ignoredKeys(group, 'entry', (key) => at(index, key)()),
        ...checkMatcher(event, matcher, owner.plugin, at(index, 'matcher')),
        ...handlers,
      ];
    });
  });
}

function unknownEvent(event: string, place: Place): RuleViolation {
  const meant = closest(event, HOOK_EVENTS);
  if (meant)
    return fault(
      'HOOK_EVENT_UNKNOWN',
      place,
      `There is no event "${event}", so its hooks never run.`,
      `Write "${meant}".`,
    );
  const message = `"${event}" is no event that we know. Unless it is a new one, its hooks never run.`;
  return fault('HOOK_EVENT_UNKNOWN', place, message, "Check it against Claude Code's hooks reference.", 'portability');
}
