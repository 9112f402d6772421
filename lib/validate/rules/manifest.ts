import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Document, isRecord } from '../../system/documents.ts';
import { listIfReadable } from '../../system/files.ts';
import { isFile, isWithin, relativePath } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import { holdsSkill } from '../../target/plugin.ts';
import { placeIn } from './json-file.ts';
import { fault, type RuleViolation, refusing } from './table.ts';

const isText = (value: unknown): value is string => typeof value === 'string';

/** Fields that are dropped when malformed, each with the shape it must have. */
const METADATA: [string, string, (value: unknown) => boolean][] = [
  ['description', 'a string', isText],
  ['author', 'an object such as {"name": "…"}', (value) => isRecord(value) && isText(value.name)],
  ['homepage', 'a URL', (value) => isText(value) && URL.canParse(value)],
  ['repository', 'a string', isText],
  ['license', 'a string', isText],
  ['keywords', 'an array of strings', (value) => Array.isArray(value) && value.every(isText)],
];

/** Fields that hold paths, each with whether an object may stand in a path's place. */
const PATHS = {
  skills: false,
  agents: false,
  outputStyles: false,
  commands: true,
  hooks: true,
  mcpServers: true,
  lspServers: true,
};

const RESERVED_NAME =
  /^(claude|anthropics?)(-|$)|^cc-plugin-|\bofficial-(claude|anthropic)\b|\b(claude|anthropic)-official\b/i;

const OPTION_TYPES = ['string', 'number', 'boolean', 'directory', 'file'];

export const PART_KEYS = Object.keys(PATHS);

/**
 * A fault in a field that a manifest and a marketplace's entry share.
 * Claude Code's schema rejects an `invalid` one, a `missing` path loses a part, and an `empty` one only adds none.
 */
export interface FieldFault {
  key: string;
  kind: 'invalid' | 'missing' | 'empty';
  message: string;
  fix: string;
}

export function checkManifest(document: Document, root: string): RuleViolation[] {
  const manifest = document.value;
  const refused = (key: string, message: string, fix: string): RuleViolation =>
    refusing(fault('MANIFEST_INVALID', placeIn(document, key), message, fix));
  if (!isRecord(manifest)) return [refused('', 'The manifest is not an object.', 'Write {"name": "my-plugin"}.')];
  const { name, version = '', dependencies = [], userConfig } = manifest;
  const faults: RuleViolation[] = [];
  if (!isText(name) || !name)
    faults.push(refused('name', 'The manifest has no "name".', 'Add one, such as "my-plugin".'));
  else if (name.includes(' '))
    faults.push(refused('name', '"name" has a space in it.', 'Join the words with hyphens.'));
  else if (
    RESERVED_NAME.test(name.replace(/[\W_]+/g, '-')) &&
    !/anthropic/i.test(JSON.stringify(manifest.author ?? ''))
  ) {
    const message = `The name "${name}" passes as one of Anthropic's own. The plugin loads, but \`claude plugin validate\` refuses it.`;
    const fix = 'Name it for what it does, with no "claude-" or "anthropic-" in front.';
    faults.push({ ...fault('PLUGIN_NAME_RESERVED', placeIn(document, 'name'), message, fix), cause: 'reserved' });
  }
  if (!isText(version)) faults.push(refused('version', '"version" is not a string.', 'Write it as "1.0.0".'));
  if (!Array.isArray(dependencies))
    faults.push(refused('dependencies', '"dependencies" is not an array.', 'Write ["other-plugin"].'));
  for (const [option, value] of Object.entries(isRecord(userConfig) ? userConfig : {})) {
    const lacking = ['type', 'title', 'description'].filter((key) => !(isRecord(value) && isText(value[key])));
    if (lacking.length > 0)
      faults.push(
        refused(
          'userConfig',
          `The option "${option}" has no ${lacking.join(' or ')}.`,
          'Give it a type, a title and a description.',
        ),
      );
    else if (isRecord(value) && !OPTION_TYPES.includes(String(value.type)))
      faults.push(
        refused(
          'userConfig',
          `The option "${option}" has the type "${value.type}".`,
          `Choose from: ${OPTION_TYPES.join(', ')}.`,
        ),
      );
  }
  for (const key of Object.keys(manifest).filter((each) => !PART_KEYS.includes(each))) {
    const meant = /^(mcps?|servers)$/.test(key) ? 'mcpServers' : closest(key, PART_KEYS);
    if (meant && !(meant in manifest))
      faults.push(
        fault(
          'KEY_MISSPELT',
          placeIn(document, key),
          `Claude Code ignores "${key}".`,
          `If you meant "${meant}", write that.`,
          'style',
        ),
      );
  }
  for (const { key, message, fix } of metadataFaults(manifest)) {
    const ignored = `${message} Claude Code ignores it, and older versions refuse the plugin.`;
    faults.push(fault('MANIFEST_FIELD_IGNORED', placeIn(document, key), ignored, fix));
  }
  for (const { key, kind, message, fix } of pathFaults(manifest, root)) {
    const impact = kind === 'empty' ? 'portability' : 'broken';
    const found =
      kind === 'invalid'
        ? refused(key, message, fix)
        : fault('MANIFEST_PATH_MISSING', placeIn(document, key), message, fix, impact);
    // The paths of one list are written in one way.
    faults.push({ ...found, cause: root + message.replace(/"\.[^"]*"/, '') });
  }
  return faults;
}

export function metadataFaults(fields: Record<string, unknown>): FieldFault[] {
  return METADATA.filter(([key, , fits]) => key in fields && !fits(fields[key])).map(([key, shape]) => ({
    key,
    kind: 'invalid',
    message: `"${key}" is malformed.`,
    fix: `Make it ${shape}.`,
  }));
}

export function pathFaults(fields: Record<string, unknown>, root: string): FieldFault[] {
  return Object.entries(PATHS)
    .filter(([key]) => key in fields)
    .flatMap(([key, takesObject]) =>
      [fields[key]].flat().flatMap((path) => {
        // A map of commands is accepted alone, and not in a list.
        const isInline = takesObject && isRecord(path) && !(key === 'commands' && Array.isArray(fields[key]));
        if (isInline || (isText(path) && /^https?:/.test(path))) return [];
        const [kind, message, fix] = pathFault(key, path, root) ?? [];
        return kind && message && fix ? { key, kind, message, fix } : [];
      }),
    );
}

function pathFault(
  key: string,
  path: unknown,
  root: string,
): [FieldFault['kind'], message: string, fix: string] | null {
  if (!isText(path))
    return ['invalid', `"${key}" holds something that is not a path.`, 'Give paths such as "./folder".'];
  const named = `The path "${path}" in "${key}"`;
  if (!path.startsWith('./') && !(key === 'skills' && path === '.'))
    return ['invalid', `${named} does not begin with "./".`, `Write "./${path.replace(/^\.?\/|^\.$/, '')}".`];
  if (key === 'agents' && !path.endsWith('.md'))
    return [
      'invalid',
      `"agents" takes .md files, and "${path}" is not one.`,
      'List each file, or drop the field and use agents/.',
    ];
  if (/^(hooks|\w+Servers)$/.test(key) && !/\.(json|mcpb|dxt)$/.test(path))
    return ['invalid', `"${key}" takes a .json file, and "${path}" is not one.`, 'Name the file, not its folder.'];
  const full = resolve(root, path);
  if (!isWithin(root, full) || !existsSync(full))
    return [
      'missing',
      `${named} is not in the plugin, so nothing loads from it.`,
      "Correct it. Paths start from the plugin's root, and cannot leave it.",
    ];
  if (key !== 'skills') return null;
  if (isFile(full)) {
    const folder =
      basename(full) === 'SKILL.md' ? `"./${relativePath(root, dirname(full))}"` : 'the folder that holds a SKILL.md';
    const loadsAnyway = dirname(dirname(full)) === join(root, 'skills');
    return [
      loadsAnyway ? 'empty' : 'missing',
      `${named} is a file, and skills load only from folders.`,
      `Give ${folder}.`,
    ];
  }
  const isLoaded =
    full === root || holdsSkill(full) || listIfReadable(full).some(({ name }) => holdsSkill(join(full, name)));
  // What lies too deep in skills/ has a finding of its own.
  if (isLoaded || full === join(root, 'skills')) return null;
  const deeper = listIfReadable(full).find(({ name }) =>
    listIfReadable(join(full, name)).some((each) => holdsSkill(join(full, name, each.name))),
  );
  const message = `${named} holds no skill at the depth where Claude Code looks.`;
  return deeper && !isWithin(full, join(root, 'skills'))
    ? ['missing', message, `Write "./${relativePath(root, join(full, deeper.name))}".`]
    : ['empty', message, 'Correct it, or remove it.'];
}
