import { join, resolve } from 'node:path';
import { HOOK_EVENTS } from '../../model/hook.ts';
import type { Plugin } from '../../model/plugin.ts';
import type { Place } from '../../model/problem.ts';
import { type Document, isRecord, type KeyPath, valueAt } from '../../system/documents.ts';
import { tryReadJson } from '../../system/files.ts';
import { isFile } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import { checkMatcher } from './hook-matcher.ts';
import { checkScript } from './hook-script.ts';
import { isFault, placeIn, readConfiguration } from './json-file.ts';
import { type Fault, fault, refusing } from './table.ts';

/** These may be what guards a permission, so Claude Code drops the plugin before it drops one of them. */
const GUARDS = ['PreToolUse', 'PermissionRequest', 'PreSkillShellCommand'];

const REQUIRED = new Map([
  ['command', ['command']],
  ['http', ['url']],
  ['mcp_tool', ['server', 'tool']],
  ['prompt', ['prompt']],
  ['agent', ['prompt']],
]);
const OPTIONAL = {
  timeout: 'number',
  async: 'boolean',
  asyncRewake: 'boolean',
  once: 'boolean',
  if: 'string',
  statusMessage: 'string',
};

export function checkHooks({ root }: Plugin, manifest: Document | null): Fault[] {
  const declared = valueAt(manifest?.value, ['hooks']);
  const entries = [declared].flat();
  const files = new Set(
    ['hooks/hooks.json', ...entries].flatMap((each) => (typeof each === 'string' ? resolve(root, each) : [])),
  );
  const misplaced = [
    join(root, 'hooks.json'),
    join(root, '.claude-plugin', 'hooks.json'),
    join(root, '.claude-plugin', 'hooks', 'hooks.json'),
  ];
  const inline = entries.flatMap((each, index) => {
    if (!manifest || !isRecord(each)) return [];
    const path = [
      ...(Array.isArray(declared) ? ['hooks', index] : ['hooks']),
      ...(isRecord(each.hooks) ? ['hooks'] : []),
    ];
    return checkEvents(manifest, path, root);
  });
  // Beside hooks that do load, a second file is another tool's.
  const hasHooks = [...files].some(isFile) || entries.some(isRecord);
  return [
    ...misplaced
      .filter((file) => !hasHooks && HOOK_EVENTS.some((event) => valueAt(tryReadJson(file), ['hooks', event])))
      .map((file) =>
        fault(
          'HOOKS_MISPLACED',
          { file },
          'Claude Code does not look here, so every hook is lost.',
          "Move it to hooks/hooks.json in the plugin's root.",
        ),
      ),
    ...[...files].filter(isFile).flatMap((file) => checkFile(file, root)),
    ...inline,
  ];
}

function checkFile(file: string, root: string): Fault[] {
  const document = readConfiguration(file, 'HOOKS_INVALID', 'refused');
  if (isFault(document)) return [{ ...document, message: `${document.message} Every hook is lost.` }];
  const top = isRecord(document.value) ? document.value : {};
  const outside = HOOK_EVENTS.filter((event) => event in top);
  const fix = 'Use the shape {"hooks": {"Event": [{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]}}.';
  if (outside.length > 0) {
    const message = `${outside.join(' and ')} must stand inside the "hooks" wrapper, and ${outside.length > 1 ? 'do' : 'does'} not load.`;
    const found = fault('HOOKS_INVALID', placeIn(document, outside[0] ?? ''), message, fix);
    return [outside.some((event) => GUARDS.includes(event)) ? refusing(found) : found];
  }
  if (isRecord(top.hooks)) return checkEvents(document, ['hooks'], root);
  if ('hooks' in top)
    return [refusing(fault('HOOKS_INVALID', placeIn(document, 'hooks'), '"hooks" is not an object of events.', fix))];
  const isEmpty = Object.keys(top).every((key) => key === 'description') && isRecord(document.value);
  return 'modules' in top
    ? []
    : [
        fault(
          'HOOKS_INVALID',
          { file },
          'There is no "hooks" object, so no hook loads.',
          fix,
          isEmpty ? 'style' : 'broken',
        ),
      ];
}

function checkEvents(document: Document, base: KeyPath, root: string): Fault[] {
  return Object.entries(valueAt(document.value, base) as object).flatMap(([event, groups]: [string, unknown]) => {
    // Finding a line parses the file again, so a place is made only for a fault.
    const at =
      (...path: KeyPath) =>
      (): Place =>
        placeIn(document, ...base, event, ...path);
    if (!HOOK_EVENTS.includes(event)) return [unknownEvent(event, at()())];
    const malformed = (place: () => Place, message: string, fix: string): Fault[] => {
      const found = fault('HOOK_INVALID', place(), `${event}: ${message}`, fix);
      return [
        GUARDS.includes(event) ? refusing(found) : { ...found, message: `${found.message} The hook is dropped.` },
      ];
    };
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
        return isRecord(handler) && handler.type === 'command'
          ? checkScript(handler, root, at(index, 'hooks', position, 'command'))
          : [];
      });
      return [...checkMatcher(event, matcher, at(index, 'matcher')), ...handlers];
    });
  });
}

function unknownEvent(event: string, place: Place): Fault {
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

function handlerFault(handler: unknown): [key: string, message: string, fix: string] | null {
  const types = `Give one of ${[...REQUIRED.keys()].join(', ')}, as in "type": "command".`;
  if (!isRecord(handler) || handler.type === undefined) return ['type', 'the handler has no "type".', types];
  const required = REQUIRED.get(String(handler.type));
  if (!required) return ['type', `${JSON.stringify(handler.type)} is not a type of handler.`, types];
  const missing = required.find((key) => typeof handler[key] !== 'string');
  if (missing) return [missing, `the handler has no "${missing}" string.`, 'Add it.'];
  const [key, type] =
    Object.entries(OPTIONAL).find(([name, wanted]) => name in handler && typeof handler[name] !== wanted) ?? [];
  if (key)
    return [key, `"${key}" is ${JSON.stringify(handler[key])}, and must be a ${type}.`, `Write it as a JSON ${type}.`];
  return Number(handler.timeout) <= 0
    ? ['timeout', '"timeout" is not above 0.', 'Give seconds, or leave it out.']
    : null;
}
