import { join, posix, resolve } from 'node:path';
import { isRecord } from '../../system/documents.ts';
import { listIfReadable, tryReadJson } from '../../system/files.ts';
import { textField } from '../../target/header.ts';
import { hasManifest, MANIFEST } from '../../target/plugin.ts';
import { metadataFaults, PART_KEYS, pathFaults } from './manifest.ts';
import type { FaultAt, RuleViolation } from './table.ts';

const DEFAULT_PARTS = ['skills', 'agents', 'commands', 'hooks', 'output-styles', 'SKILL.md', '.mcp.json', '.lsp.json'];

type Fields = Record<string, unknown>;

/** Checks a marketplace's entry against the plugin in `folder`. */
export function* checkEntry(entry: Fields, folder: string, at: FaultAt): Generator<RuleViolation> {
  // One stale path among sound ones loses nothing that the plugin still has.
  const hasSoundPath = (key: string): boolean =>
    [entry[key]].flat().some((path) => typeof path === 'string' && pathFaults({ [key]: path }, folder).length === 0);
  for (const { key, kind, message, fix } of [...metadataFaults(entry), ...pathFaults(entry, folder)]) {
    if (kind === 'invalid') yield at('MARKETPLACE_INVALID', key, `${message} The plugin cannot be installed.`, fix);
    else
      yield at(
        'MANIFEST_PATH_MISSING',
        key,
        message,
        fix,
        kind === 'empty' || hasSoundPath(key) ? 'portability' : 'broken',
      );
  }
  if (typeof entry.hooks === 'string' && resolve(folder, entry.hooks) !== join(folder, 'hooks', 'hooks.json')) {
    const message = "Claude Code does not load a file of hooks that a marketplace's entry names.";
    const fix = 'Name it in plugin.json, or move it to hooks/hooks.json.';
    yield at('HOOKS_MISPLACED', 'hooks', message, fix, 'portability');
  }
  const manifest = tryReadJson(join(folder, MANIFEST));
  yield* isRecord(manifest) ? conflicts(entry, manifest, at) : sourceTooHigh(entry, folder, at);
}

function sourceTooHigh(entry: Fields, folder: string, at: FaultAt): RuleViolation[] {
  const names = listIfReadable(folder).map(({ name }) => name);
  if (PART_KEYS.some((key) => key in entry) || names.some((name) => DEFAULT_PARTS.includes(name))) return [];
  const below = names.filter((name) => hasManifest(join(folder, name)));
  const meant = below.find((name) => name === entry.name) ?? below[0];
  if (!meant) return [];
  const message = `The source is the folder above a plugin, so users install an empty plugin.`;
  return [at('MARKETPLACE_SOURCE_MISSING', 'source', message, `Write "./${posix.join(String(entry.source), meant)}".`)];
}

function* conflicts(entry: Fields, manifest: Fields, at: FaultAt): Generator<RuleViolation> {
  const listed = PART_KEYS.find((key) => key in entry && !key.endsWith('Servers'));
  if (entry.strict === false && listed) {
    const message = `With "strict": false, an entry that lists "${listed}" conflicts with the plugin's own plugin.json. The plugin installs, but does not load.`;
    yield at('MARKETPLACE_CONFLICT', 'strict', message, 'Remove "strict", or remove plugin.json.');
  }
  if (textField(entry.version) && textField(manifest.version) && entry.version !== manifest.version) {
    const message = `The version is "${entry.version}" here and "${manifest.version}" in plugin.json. Claude Code goes by plugin.json, so a change here gives users no update.`;
    yield at('MARKETPLACE_CONFLICT', 'version', message, 'Make the two the same.', 'style');
  }
}
