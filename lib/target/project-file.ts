// skill-lab.yaml. It arrives with a clone, so it is read as a stranger's file: nothing in it may act as the user unasked.

import { readFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { isMap, type ParsedNode, parseDocument, YAMLMap } from 'yaml';
import { levelOf, rowsAt } from '../model/key-table.ts';
import { FILE_KEYS, type Key, optionsFrom, PROJECT_KEYS, schemaFor } from '../model/option-schema.ts';
import type { Options } from '../model/option-table.ts';
import { type Place, problem, refuse, UserError } from '../model/problem.ts';
import { mapPaths, optionsWhere, type Request } from '../model/request.ts';
import { checked, parseYaml } from '../system/documents.ts';
import { listFolder, writeAtomic } from '../system/files.ts';
import { absolute, ancestors, isDirectory, isFile, isWithin, lstatOf, realPath, statOf } from '../system/paths.ts';
import { closest, excerpt, readText } from '../system/text.ts';
import { PROJECT_FILE, projectRoot } from './project-root.ts';

export interface ProjectFile {
  path: string;
  /** Its paths, which are written from the project's root, are absolute here. */
  options: Options;
  /** From a suite's own key or assertion type to its meaning. */
  keys?: Record<string, string>;
}

/** The file of the project that holds a folder, if it has one. */
export function readProjectFile(folder?: string): ProjectFile | undefined {
  const root = projectRoot(folder);
  const path = join(root, PROJECT_FILE);
  if (!isFile(path)) return undefined;
  const document = parseYaml(readText(path), path);
  const names = [...FILE_KEYS.map(({ key }) => key), ...Object.keys(PROJECT_KEYS)];
  const values: Record<string, unknown> = checked(
    schemaFor(FILE_KEYS).extend(PROJECT_KEYS),
    { ...document, value: document.value ?? {} },
    [],
    names,
  );
  const faults = FILE_KEYS.filter(({ key }) => key in values).flatMap((each) => {
    const fault = faultOf(each, values[each.key], root);
    const place = { file: path, line: document.lineOf([each.key]) };
    const fix = 'Remove it, and pass it as a flag where you mean it.';
    return fault ? problem('PROJECT_FILE_REFUSED', place, `\`${each.key}\` ${fault}.`, fix) : [];
  });
  if (faults.length > 0) throw new UserError(...faults);
  const options = mapPaths(optionsFrom(values, FILE_KEYS), (each) => resolve(root, each));
  // No git ref begins with a dot.
  if (options.against?.startsWith('.')) options.against = resolve(root, options.against);
  const placeOf = (name: string): Place => ({ file: path, line: document.lineOf(['keys', name]) });
  return {
    path,
    options,
    keys: values.keys === undefined ? undefined : meaningsIn(PROJECT_KEYS.keys.parse(values.keys) ?? {}, placeOf),
  };
}

/** Adds to `keys:` in the file of the project that holds a path, and keeps its other lines and its comments. Gives the file. */
export function writeKeys(given: string, keys: Record<string, string>): string {
  const folder = isDirectory(given) ? given : dirname(given);
  if (!isDirectory(folder)) refuse('PATH_MISSING', { file: folder }, 'There is no such folder.', 'Correct the path.');
  const root = projectRoot(folder);
  const file = join(root, PROJECT_FILE);
  if (!staysInProject(file, root))
    refuse('PROJECT_FILE_REFUSED', { file }, 'This is a link that leaves the project.', 'Add the lines by hand.');
  meaningsIn(keys, () => null);
  // Reading it first refuses a file that is faulty already.
  const exists = readProjectFile(root);
  const document = parseDocument<ParsedNode | YAMLMap>(exists ? readText(file) : '');
  if (!isMap(document.contents)) document.contents = new YAMLMap();
  if (!isMap(document.get('keys'))) document.set('keys', new YAMLMap());
  for (const [name, meaning] of Object.entries(keys)) document.setIn(['keys', name], meaning);
  const after = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  writeAtomic(file, exists && readFileSync(file).includes('\r\n') ? after.replaceAll('\n', '\r\n') : after);
  return file;
}

/** Any spelling of a meaning stands for it. */
function meaningsIn(keys: Record<string, string>, placeOf: (name: string) => Place | null): Record<string, string> {
  const entries = Object.entries(keys).map(([name, given]) => {
    const rows = rowsAt(levelOf(name));
    const row = rows.find(({ spellings }) => spellings.includes(given));
    if (row) return [name, row.meaning];
    const meanings = rows.map(({ meaning }) => meaning);
    const meant = closest(given, meanings);
    const fix = meant ? `Write \`${meant}\`.` : `Write one of: ${meanings.join(', ')}.`;
    const message = `\`${excerpt(name, 60)}\` is mapped to \`${excerpt(given, 60)}\`, which is no meaning that it can have.`;
    return refuse('MEANING_UNKNOWN', placeOf(name), message, fix);
  });
  return Object.fromEntries(entries);
}

function faultOf({ name, row }: Key, value: unknown, root: string): string | null {
  if (row.file === 'never')
    return `cannot be set in ${PROJECT_FILE}, which applies to every run of whoever has a clone`;
  if (name === 'modelScript' && !/\.(ya?ml|json)$/i.test(String(value)))
    return 'must be YAML or JSON here, since a script in JavaScript would run as you';
  if (row.path === 'write' && !staysInProject(resolve(root, String(value)), root))
    return 'would write outside the project, into .git, or through a link that leads there';
  return null;
}

/** What a folder holds is written to as well. A link to nothing could lead anywhere once its target is made. */
function staysInProject(path: string, root: string): boolean {
  const held = isDirectory(path) ? listFolder(path).map(({ name }) => join(path, name)) : [];
  const isDangling = (each: string): boolean => !statOf(each) && lstatOf(each) !== undefined;
  return [path, ...held].every((each) => {
    const real = realPath(each);
    const isGit = real.slice(root.length).toLowerCase().split(sep).includes('.git');
    return isWithin(root, real) && !isGit && !ancestors(each).some(isDangling);
  });
}

/** Whether a flag wins over a key of another name, with which it could not be typed. */
function conflicts(name: string, typed: Options, file: Options): boolean {
  if (name === 'model' || name === 'models') return typed.model !== undefined || typed.models !== undefined;
  if (name === 'outputDir') return typed.models !== undefined;
  return name === 'maxRuns' && (typed.shard !== undefined || (typed.runs ?? 0) > (file.maxRuns ?? 0));
}

/** What a command is asked: by these flags, or these options of a library call, and then by the project file. */
export function resolveRequest(command: string, given: Options): Request {
  if (given.fresh && given.regrade)
    refuse('USAGE', null, '--fresh cannot be used with --regrade.', 'Leave one of them out.');
  const typed = {
    ...mapPaths(
      optionsWhere(given, () => true),
      absolute,
    ),
    paths: given.paths,
  };
  const file = readProjectFile();
  if (!file) return { command, options: typed };
  const offered = optionsWhere(file.options, ({ commands }) => commands.includes(command));
  const used = optionsWhere(offered, (_, name) => !(name in typed) && !conflicts(name, typed, offered));
  const overridden = Object.keys(offered).filter((name) => !(name in used));
  return {
    command,
    options: { ...used, ...typed },
    project_file: { path: file.path, used: Object.keys(used), overridden },
  };
}
