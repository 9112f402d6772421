import { dirname, join, resolve } from 'node:path';
import { HOOK_EVENTS } from '../../model/hook.ts';
import type { Plugin } from '../../model/plugin.ts';
import { orElse } from '../../model/problem.ts';
import { homeOf } from '../../system/caller.ts';
import { type Document, isRecord, type KeyPath, parseYaml, placeIn, valueAt } from '../../system/documents.ts';
import { listIfReadable, tryReadJson } from '../../system/files.ts';
import { isFile, realPath, statOf } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import { hasManifest } from '../../target/plugin.ts';
import { checkEvents, GUARDS, type HookOwner } from './hook-events.ts';
import { isFault, readConfiguration } from './json-file.ts';
import { type DefinitionFile, faultsAt, placeOfKey } from './source.ts';
import { costing, fault, faultsIn, type RuleViolation, refusing } from './table.ts';

const SHAPE = 'Use the shape {"hooks": {"Event": [{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]}}.';

export function checkHooks(plugin: Plugin, manifest: Document | null): RuleViolation[] {
  const { root } = plugin;
  const owner: HookOwner = { folders: { plugin: [root], project: null }, plugin, holder: 'plugin' };
  const declared = valueAt(manifest?.value, ['hooks']);
  const entries = [declared].flat();
  const files = new Set(
    ['hooks/hooks.json', ...entries].flatMap((each) => (typeof each === 'string' ? resolve(root, each) : [])),
  );
  const inline = entries.flatMap((each, index) => {
    if (!manifest || !isRecord(each)) return [];
    const path = Array.isArray(declared) ? ['hooks', index] : ['hooks'];
    return checkEvents(manifest, isRecord(each.hooks) ? [...path, 'hooks'] : path, owner);
  });
  // Beside hooks that do load, a second file is another tool's.
  const faults = [...[...files].filter(isFile).flatMap((file) => checkFile(file, owner)), ...inline];
  const hasHooks = plugin.hooks.length > 0 || faults.some(({ impact }) => impact === 'broken');
  return [...(hasHooks ? [] : misplacedHooks(root).filter(({ file }) => !files.has(file))), ...faults];
}

function checkFile(file: string, owner: HookOwner): RuleViolation[] {
  const document = readConfiguration(file, 'HOOKS_INVALID', 'refused');
  if (isFault(document)) return [costing(document, 'Every hook is lost.')];
  const top = isRecord(document.value) ? document.value : {};
  const outside = HOOK_EVENTS.filter((event) => event in top);
  if (outside.length > 0) {
    const message = `${outside.join(' and ')} must stand inside the "hooks" wrapper, and ${outside.length > 1 ? 'do' : 'does'} not load.`;
    const found = fault('HOOKS_INVALID', placeIn(document, outside[0] ?? ''), message, SHAPE);
    return [outside.some((event) => GUARDS.includes(event)) ? refusing(found) : found];
  }
  if (isRecord(top.hooks)) return checkEvents(document, ['hooks'], owner);
  if ('hooks' in top)
    return [refusing(fault('HOOKS_INVALID', placeIn(document, 'hooks'), '"hooks" is not an object of events.', SHAPE))];
  const isEmpty = Object.keys(top).every((key) => key === 'description') && isRecord(document.value);
  const message = 'There is no "hooks" object, so no hook loads.';
  return 'modules' in top ? [] : [fault('HOOKS_INVALID', { file }, message, SHAPE, isEmpty ? 'style' : 'broken')];
}

function misplacedHooks(root: string): RuleViolation[] {
  const files = ['.', 'hooks', 'hook', '.claude-plugin', '.claude-plugin/hooks'].flatMap((folder) =>
    listIfReadable(join(root, folder))
      .filter(
        ({ name }) =>
          closest(name, ['hooks.json', 'hooks.json.txt']) || (name === 'settings.json' && hasManifest(root)),
      )
      .map(({ name }) => join(root, folder, name)),
  );
  const message = 'Claude Code does not look here, so every hook is lost.';
  return files
    .filter((file) => HOOK_EVENTS.some((event) => valueAt(tryReadJson(file), ['hooks', event])))
    .map((file) =>
      fault('HOOKS_MISPLACED', { file }, message, "Move the hooks to hooks/hooks.json in the plugin's root."),
    );
}

function isBlank(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}

/** The project of a `.claude` folder. The one in the home folder serves every project. */
function projectOf(claudeFolder: string): string | null {
  return dirname(claudeFolder) === realPath(homeOf()) ? null : dirname(claudeFolder);
}

/** The hooks in a project's settings.json. Its other settings are not ours to judge. */
export function checkSettingsHooks(file: string): RuleViolation[] {
  if (statOf(file)?.size === 0) return [];
  const document = readConfiguration(file, 'HOOKS_INVALID', 'allowed');
  if (isFault(document)) return [costing(document, 'Claude Code ignores the file.')];
  const hooks = valueAt(document.value, ['hooks']);
  if (isBlank(hooks)) return [];
  const message = '"hooks" is not an object of events, so no hook loads.';
  if (!isRecord(hooks)) return [faultsIn(document)('HOOKS_INVALID', 'hooks', message, SHAPE)];
  const variables = Object.keys(valueAt(document.value, ['env']) ?? {});
  const folders = { plugin: [], project: projectOf(dirname(file)), variables };
  return checkEvents(document, ['hooks'], { folders, plugin: null, holder: 'other' });
}

export function checkFrontmatterHooks(source: DefinitionFile): RuleViolation[] {
  const { file, fields, header, owner, role } = source;
  if (isBlank(fields.hooks) || (role === 'agent' && owner.kind === 'plugin')) return [];
  if (!isRecord(fields.hooks)) {
    const fix =
      'Below `hooks:` name each event, as in hooks.json: `PreToolUse: [{hooks: [{type: command, command: …}]}]`.';
    // A list of plain words is some other tool's setting.
    const impact = [fields.hooks].flat().some(isRecord) ? 'broken' : 'portability';
    return [
      faultsAt(source)('HOOK_INVALID', 'hooks', '`hooks` is not a map of events, so no hook loads.', fix, impact),
    ];
  }
  // Claude Code accepts headers that a strict parser refuses.
  const lineOf = (path: KeyPath): number =>
    orElse(() => parseYaml(header ?? '', file, 2).lineOf(path), placeOfKey(source, 'hooks').line ?? 1);
  const skill = role === 'skill' ? dirname(file) : null;
  // Outside a plugin, CLAUDE_PLUGIN_ROOT is the skill's own folder. Without a manifest it may be installed either way.
  const roots = [owner.kind === 'plugin' && owner.root, !hasManifest(owner.root) && skill].filter(
    (each) => typeof each === 'string',
  );
  const folders = { plugin: roots, project: owner.kind === 'project' ? projectOf(owner.root) : null, skill };
  const holder = role === 'agent' ? 'agent' : 'other';
  return checkEvents({ file, value: fields, lineOf }, ['hooks'], { folders, plugin: owner, holder });
}
