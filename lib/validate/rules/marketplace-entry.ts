import { join, posix, resolve } from 'node:path';
import type { Place } from '../../model/problem.ts';
import { isRecord } from '../../system/documents.ts';
import { listIfReadable, tryReadJson } from '../../system/files.ts';
import { textField } from '../../target/header.ts';
import { hasManifest, MANIFEST } from '../../target/plugin.ts';
import { metadataFaults, PART_KEYS, pathFaults } from './manifest.ts';
import { fault, type RuleViolation } from './table.ts';

const DEFAULT_PARTS = ['skills', 'agents', 'commands', 'hooks', 'output-styles', 'SKILL.md', '.mcp.json', '.lsp.json'];

/** Checks a marketplace's entry against the plugin in `folder`. `at` gives the place of one of its keys. */
export function checkEntry(
  entry: Record<string, unknown>,
  folder: string,
  at: (key: string) => Place,
): RuleViolation[] {
  // One stale path among sound ones loses nothing that the plugin still has.
  const hasSoundPath = (key: string): boolean =>
    [entry[key]].flat().some((path) => typeof path === 'string' && pathFaults({ [key]: path }, folder).length === 0);
  const fields = [...metadataFaults(entry), ...pathFaults(entry, folder)].map(({ key, kind, message, fix }) =>
    kind === 'invalid'
      ? fault('MARKETPLACE_INVALID', at(key), `${message} The plugin cannot be installed.`, fix)
      : fault(
          'MANIFEST_PATH_MISSING',
          at(key),
          message,
          fix,
          kind === 'empty' || hasSoundPath(key) ? 'portability' : 'broken',
        ),
  );
  if (typeof entry.hooks === 'string' && resolve(folder, entry.hooks) !== join(folder, 'hooks', 'hooks.json')) {
    const message = "Claude Code does not load a file of hooks that a marketplace's entry names.";
    fields.push(
      fault(
        'HOOKS_MISPLACED',
        at('hooks'),
        message,
        'Name it in plugin.json, or move it to hooks/hooks.json.',
        'portability',
      ),
    );
  }
  const manifest = tryReadJson(join(folder, MANIFEST));
  return isRecord(manifest)
    ? [...fields, ...conflicts(entry, manifest, at)]
    : [...fields, ...sourceTooHigh(entry, folder, at)];
}

function sourceTooHigh(entry: Record<string, unknown>, folder: string, at: (key: string) => Place): RuleViolation[] {
  const names = listIfReadable(folder).map(({ name }) => name);
  if (PART_KEYS.some((key) => key in entry) || names.some((name) => DEFAULT_PARTS.includes(name))) return [];
  const below = names.filter((name) => hasManifest(join(folder, name)));
  const meant = below.find((name) => name === entry.name) ?? below[0];
  if (!meant) return [];
  const message = `The source is the folder above a plugin, so users install an empty plugin.`;
  return [
    fault('MARKETPLACE_SOURCE_MISSING', at('source'), message, `Write "./${posix.join(String(entry.source), meant)}".`),
  ];
}

function conflicts(
  entry: Record<string, unknown>,
  manifest: Record<string, unknown>,
  at: (key: string) => Place,
): RuleViolation[] {
  const faults: RuleViolation[] = [];
  const listed = PART_KEYS.find((key) => key in entry && !key.endsWith('Servers'));
  if (entry.strict === false && listed) {
    const message = `With "strict": false, an entry that lists "${listed}" conflicts with the plugin's own plugin.json. The plugin installs, but does not load.`;
    faults.push(fault('MARKETPLACE_CONFLICT', at('strict'), message, 'Remove "strict", or remove plugin.json.'));
  }
  if (textField(entry.version) && textField(manifest.version) && entry.version !== manifest.version) {
    const message = `The version is "${entry.version}" here and "${manifest.version}" in plugin.json. Claude Code goes by plugin.json, so a change here gives users no update.`;
    faults.push({
      ...fault('MARKETPLACE_CONFLICT', at('version'), message, 'Make the two the same.', 'style'),
      cause: 'version',
    });
  }
  return faults;
}
