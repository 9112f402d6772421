import { dirname, join, resolve } from 'node:path';
import { isRecord, type KeyPath, placeIn, valueAt } from '../../system/documents.ts';
import { tryReadJson } from '../../system/files.ts';
import { repositoryRoot } from '../../system/git.ts';
import { isDirectory, isWithin } from '../../system/paths.ts';
import { MARKETPLACE } from '../../target/dependencies.ts';
import { MANIFEST } from '../../target/plugin.ts';
import { isFault, readConfiguration } from './json-file.ts';
import { checkEntry } from './marketplace-entry.ts';
import { fault, faultsIn, type RuleViolation } from './table.ts';

/** What each kind of remote source must name. */
const SOURCES = new Map([
  ['github', ['repo']],
  ['url', ['url']],
  ['git-subdir', ['url', 'path']],
  ['npm', ['package']],
  ['archive', ['url']],
  ['command', ['command']],
]);

/** Names that Claude Code accepts only from Anthropic's own repositories. */
const RESERVED = `agent-skills anthropic-agent-skills anthropic-marketplace anthropic-plugins claude-code-marketplace
  claude-code-plugins claude-plugins-official knowledge-work-plugins life-sciences`.split(/\s+/);

export interface Marketplace {
  faults: RuleViolation[];
  /** The folders of its own plugins, and of the skills, agents and commands that its entries name. Null if it does not load. */
  local: { plugins: string[]; skills: string[]; others: string[] } | null;
}

/** The folders that a marketplace's entries name, unchecked. */
export function ownPlugins(root: string): string[] {
  const list = tryReadJson(join(root, MARKETPLACE));
  const bases = ['.', String(valueAt(list, ['metadata', 'pluginRoot']) ?? '.')];
  const sources = [valueAt(list, ['plugins'])].flat().map((entry) => valueAt(entry, ['source']));
  return sources.flatMap((source) =>
    typeof source === 'string' ? bases.map((base) => resolve(root, base, source)) : [],
  );
}

export function checkMarketplace(root: string): Marketplace {
  const document = readConfiguration(join(root, MARKETPLACE), 'MARKETPLACE_INVALID', 'allowed');
  if (isFault(document)) return { faults: [document], local: null };
  const { name, owner, plugins, metadata }: Record<string, unknown> = isRecord(document.value) ? document.value : {};
  const faults: RuleViolation[] = [];
  const invalid = (path: KeyPath, message: string, fix: string): void => {
    faults.push(fault('MARKETPLACE_INVALID', placeIn(document, ...path), message, fix));
  };
  if (!isName(name))
    invalid(['name'], 'The marketplace needs a "name" without spaces.', 'Write one such as "my-tools".');
  else if (RESERVED.includes(name) && !/anthropic/i.test(JSON.stringify(owner ?? ''))) {
    const message = `The name "${name}" is reserved for Anthropic, so the marketplace cannot be added.`;
    invalid(['name'], message, 'Choose another.');
  }
  if (!isRecord(owner) || typeof owner.name !== 'string')
    invalid(['owner'], 'The marketplace has no "owner.name".', 'Add "owner": {"name": "…"}.');
  if (!Array.isArray(plugins)) {
    invalid(['plugins'], 'The marketplace has no "plugins" array.', 'List each plugin with its "name" and "source".');
    return { faults, local: null };
  }
  const pluginRoot = isRecord(metadata) && typeof metadata.pluginRoot === 'string' ? metadata.pluginRoot : null;
  const local = { plugins: [] as string[], skills: [] as string[], others: [] as string[] };
  const names = new Set<unknown>();
  for (const [index, each] of plugins.entries()) {
    const entry: Record<string, unknown> = isRecord(each) ? each : {};
    const { source } = entry;
    const at = ['plugins', index, 'source'];
    if (!isName(entry.name))
      invalid(['plugins', index], 'The entry needs a "name" without spaces.', 'Write one such as "my-plugin".');
    else if (names.has(entry.name))
      invalid(['plugins', index, 'name'], `"${entry.name}" is listed twice.`, 'Rename or remove one.');
    names.add(entry.name);
    if (isRecord(source)) {
      const lacking = SOURCES.get(String(source.source))?.find((key) => typeof source[key] !== 'string');
      if (typeof source.source !== 'string')
        invalid(at, 'The source does not say its kind.', `Add "source" with one of ${[...SOURCES.keys()].join(', ')}.`);
      else if (lacking) invalid(at, `A ${source.source} source needs "${lacking}".`, 'Add it.');
      else if (source.source === 'git-subdir')
        local.plugins.push(...ownSubfolder(root, String(source.path), entry.name));
    } else if (typeof source !== 'string')
      invalid(at, 'The entry has no "source".', 'Give a path such as "./plugins/my-plugin".');
    else if (source.split('/').includes('..') || !(/^\.(\/|$)/.test(source) || pluginRoot)) {
      const message = `The source "${source}" must begin with "./" and stay inside the marketplace.`;
      invalid(at, message, "Give the path from the marketplace's root.");
    } else {
      const ofEntry = faultsIn(document, 'plugins', index);
      const folder = [resolve(root, source), resolve(root, pluginRoot ?? '.', source)].find(isDirectory);
      if (!folder) {
        const message = `There is no folder ${source}, so the plugin cannot be installed.`;
        faults.push(ofEntry('MARKETPLACE_SOURCE_MISSING', 'source', message, 'Correct the path, or remove the entry.'));
        continue;
      }
      const paths = (...values: unknown[]): string[] =>
        values.flat().flatMap((path) => (typeof path === 'string' ? resolve(folder, path) : []));
      local.plugins.push(folder);
      local.skills.push(...paths(entry.skills));
      local.others.push(
        ...paths(entry.agents, entry.commands).map((path) => (isDirectory(path) ? path : dirname(path))),
      );
      faults.push(...checkEntry(entry, folder, ofEntry));
    }
  }
  return { faults, local };
}

/**
 * The folder of a `git-subdir` source that names this very repository. A fork or a download has another address or none,
 * so the sign is a plugin of the entry's name at the entry's path.
 */
function ownSubfolder(root: string, path: string, name: unknown): string[] {
  const top = repositoryRoot(root) ?? root;
  const isListed = (folder: string): boolean => {
    const manifest = tryReadJson(join(folder, MANIFEST));
    return isRecord(manifest) && manifest.name ? manifest.name === name : folder !== top && folder !== root;
  };
  return [join(top, path), join(root, path)]
    .filter((each) => isWithin(top, each) && isDirectory(each) && isListed(resolve(each)))
    .slice(0, 1);
}

function isName(value: unknown): value is string {
  return typeof value === 'string' && /^\S+$/.test(value);
}
