import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Document, isRecord } from '../../system/documents.ts';
import { listIfReadable } from '../../system/files.ts';
import { isFile, isWithin, relativePath } from '../../system/paths.ts';
import { closest } from '../../system/text.ts';
import { holdsSkill } from '../../target/plugin.ts';
import { faultsIn, type RuleViolation, refusing } from './table.ts';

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

export function* checkManifest(document: Document, root: string): Generator<RuleViolation> {
  const [manifest, at] = [document.value, faultsIn(document)];
  const refused = (key: string, message: string, fix: string): RuleViolation =>
    refusing(at('MANIFEST_INVALID', key, message, fix));
  if (!isRecord(manifest)) return yield refused('', 'The manifest is not an object.', 'Write {"name": "my-plugin"}.');
  const { name, version = '', dependencies = [], userConfig, author = '' } = manifest;
  if (!isText(name) || !name) yield refused('name', 'The manifest has no "name".', 'Add one, such as "my-plugin".');
  else if (name.includes(' ')) yield refused('name', '"name" has a space in it.', 'Join the words with hyphens.');
  else if (RESERVED_NAME.test(name.replace(/[\W_]+/g, '-')) && !/anthropic/i.test(JSON.stringify(author))) {
    const message = `The name "${name}" passes as one of Anthropic's own. The plugin loads, but \`claude plugin validate\` refuses it.`;
    const fix = 'Name it for what it does, with no "claude-" or "anthropic-" in front.';
    yield at('PLUGIN_NAME_RESERVED', 'name', message, fix);
  }
  if (!isText(version)) yield refused('version', '"version" is not a string.', 'Write it as "1.0.0".');
  if (!Array.isArray(dependencies))
    yield refused('dependencies', '"dependencies" is not an array.', 'Write ["other-plugin"].');
  for (const [option, value] of Object.entries(isRecord(userConfig) ? userConfig : {})) {
    const has = (what: string, fix: string) => refused('userConfig', `The option "${option}" has ${what}.`, fix);
    const lacking = ['type', 'title', 'description'].filter((key) => !(isRecord(value) && isText(value[key])));
    if (lacking.length > 0) yield has(`no ${lacking.join(' or ')}`, 'Give it a type, a title and a description.');
    else if (isRecord(value) && !OPTION_TYPES.includes(String(value.type)))
      yield has(`the type "${value.type}"`, `Choose from: ${OPTION_TYPES.join(', ')}.`);
  }
  for (const key of Object.keys(manifest).filter((each) => !PART_KEYS.includes(each))) {
    const meant = /^(mcps?|servers)$/.test(key) ? 'mcpServers' : closest(key, PART_KEYS);
    if (meant && !(meant in manifest))
      yield at('KEY_MISSPELT', key, `Claude Code ignores "${key}".`, `If you meant "${meant}", write that.`, 'style');
  }
  for (const { key, message, fix } of metadataFaults(manifest)) {
    const ignored = `${message} Claude Code ignores it, and older versions refuse the plugin.`;
    yield at('MANIFEST_FIELD_IGNORED', key, ignored, fix);
  }
  for (const { key, kind, message, fix } of pathFaults(manifest, root)) {
    const impact = kind === 'empty' ? 'portability' : 'broken';
    yield kind === 'invalid' ? refused(key, message, fix) : at('MANIFEST_PATH_MISSING', key, message, fix, impact);
  }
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
        return isInline || (isText(path) && /^https?:/.test(path)) ? [] : (pathFault(key, path, root) ?? []);
      }),
    );
}

function pathFault(key: string, path: unknown, root: string): FieldFault | null {
  const found = (kind: FieldFault['kind'], message: string, fix: string): FieldFault => ({ key, kind, message, fix });
  if (!isText(path))
    return found('invalid', `"${key}" holds something that is not a path.`, 'Give paths such as "./folder".');
  const named = `The path "${path}" in "${key}"`;
  if (!path.startsWith('./') && !(key === 'skills' && path === '.'))
    return found('invalid', `${named} does not begin with "./".`, `Write "./${path.replace(/^\.?\/|^\.$/, '')}".`);
  const takes = (what: string, fix: string) =>
    found('invalid', `"${key}" takes ${what}, and "${path}" is not one.`, fix);
  if (key === 'agents' && !path.endsWith('.md'))
    return takes('.md files', 'List each file, or drop the field and use agents/.');
  if (/^(hooks|\w+Servers)$/.test(key) && !/\.(json|mcpb|dxt)$/.test(path))
    return takes('a .json file', 'Name the file, not its folder.');
  const full = resolve(root, path);
  if (!isWithin(root, full) || !existsSync(full)) {
    const fix = "Correct it. Paths start from the plugin's root, and cannot leave it.";
    return found('missing', `${named} is not in the plugin, so nothing loads from it.`, fix);
  }
  if (key !== 'skills') return null;
  if (isFile(full)) {
    const folder =
      basename(full) === 'SKILL.md' ? `"./${relativePath(root, dirname(full))}"` : 'the folder that holds a SKILL.md';
    // In skills/ it loads anyway.
    const kind = dirname(dirname(full)) === join(root, 'skills') ? 'empty' : 'missing';
    return found(kind, `${named} is a file, and skills load only from folders.`, `Give ${folder}.`);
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
    ? found('missing', message, `Write "./${relativePath(root, join(full, deeper.name))}".`)
    : found('empty', message, 'Correct it, or remove it.');
}
