import { basename, join } from 'node:path';
import type { Plugin } from '../../model/plugin.ts';
import type { Document } from '../../system/documents.ts';
import { isWithin, relativePath } from '../../system/paths.ts';
import { plural } from '../../system/text.ts';
import { definitionsIn, loadedFiles } from './misplaced.ts';
import { faultsIn, type RuleViolation } from './table.ts';

/** `agents` and `commands` in a manifest replace the default folder, where `skills` adds to it. */
export function hiddenByManifest(plugin: Plugin, manifest: Document): RuleViolation[] {
  return (['agents', 'commands'] as const).flatMap((part) => {
    const folder = join(plugin.root, part);
    const isEmptyList = JSON.stringify(plugin.manifest[part]) === '[]';
    const loaded = isEmptyList ? [] : loadedFiles(plugin, part);
    if (!(part in plugin.manifest) || (loaded.length === 0 && !isEmptyList)) return [];
    const all = definitionsIn(folder, part);
    const hidden = all.filter((file) => !loaded.includes(file));
    const [first] = hidden;
    const names = new Set(loaded.map((file) => basename(file)));
    // A copy of the same name elsewhere is Claude Code's version of another tool's file.
    if (!first || hidden.every((file) => names.has(basename(file)))) return [];
    const isChosen =
      isEmptyList || loaded.some((file) => isWithin(folder, file)) || all.some((file) => names.has(basename(file)));
    const others = hidden.length > 1 ? ` and ${plural(hidden.length - 1, 'other')} are` : ' is';
    const message = `"${part}" replaces the folder ${part}/, so ${relativePath(plugin.root, first)}${others} not loaded.`;
    const impact = isChosen ? 'style' : 'broken';
    return faultsIn(manifest)('MANIFEST_HIDES_FOLDER', part, message, 'List each file that should load.', impact);
  });
}
