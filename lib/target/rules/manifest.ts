import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Document, isRecord } from '../../system/documents.ts';
import { isFile, isWithin } from '../../system/paths.ts';
import { isFault, placeIn, readConfiguration } from './json-file.ts';
import { type Fault, fault, refusing } from './table.ts';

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

export function checkManifest(document: Document, root: string): Fault[] {
  const manifest = document.value;
  const refused = (key: string, message: string, fix: string): Fault =>
    refusing(fault('MANIFEST_INVALID', placeIn(document, key), message, fix));
  if (!isRecord(manifest)) return [refused('', 'The manifest is not an object.', 'Write {"name": "my-plugin"}.')];
  const { name, version = '', dependencies = [], userConfig } = manifest;
  const faults: Fault[] = [];
  if (!isText(name) || !name)
    faults.push(refused('name', 'The manifest has no "name".', 'Add one, such as "my-plugin".'));
  else if (name.includes(' '))
    faults.push(refused('name', '"name" has a space in it.', 'Join the words with hyphens.'));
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
  }
  for (const [key, shape] of METADATA.filter(([key, , fits]) => key in manifest && !fits(manifest[key]))) {
    const message = `"${key}" is malformed. Claude Code ignores it, and older versions refuse the plugin.`;
    faults.push(fault('MANIFEST_FIELD_IGNORED', placeIn(document, key), message, `Make it ${shape}.`));
  }
  for (const [key, takesObject] of Object.entries(PATHS).filter(([key]) => key in manifest)) {
    for (const path of [manifest[key]].flat()) {
      if (isText(path) ? /^https?:/.test(path) : takesObject && isRecord(path)) continue;
      if (!isText(path))
        faults.push(refused(key, `"${key}" holds something that is not a path.`, 'Give paths such as "./folder".'));
      else if (!path.startsWith('./') && !(key === 'skills' && path === '.')) {
        faults.push(
          refused(
            key,
            `The path "${path}" in "${key}" does not begin with "./".`,
            `Write "./${path.replace(/^\.?\/|^\.$/, '')}".`,
          ),
        );
      } else if (key === 'agents' && !path.endsWith('.md')) {
        faults.push(
          refused(
            key,
            `"agents" takes .md files, and "${path}" is not one.`,
            'List each file, or drop the field and use agents/.',
          ),
        );
      } else if (!isWithin(root, resolve(root, path)) || !existsSync(resolve(root, path))) {
        const message = `The path "${path}" in "${key}" is not in the plugin, so nothing loads from it.`;
        faults.push(
          fault(
            'MANIFEST_PATH_MISSING',
            placeIn(document, key),
            message,
            "Correct it. Paths start from the plugin's root, and cannot leave it.",
          ),
        );
      }
    }
  }
  return faults;
}

export function checkServers(root: string): Fault[] {
  return ['.mcp.json', '.lsp.json']
    .map((name) => join(root, name))
    .filter(isFile)
    .map((file) => readConfiguration(file, 'SERVERS_INVALID', 'allowed'))
    .filter(isFault)
    .map((found) => ({ ...found, message: `${found.message} None of its servers load.` }));
}
