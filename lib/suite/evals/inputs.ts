import { existsSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import type { Fixture } from '../../model/case.ts';
import { type Problem, problem, refuse } from '../../model/problem.ts';
import { isRecord } from '../../system/documents.ts';
import { walkFiles } from '../../system/files.ts';
import { displayPath, isDirectory, isWithin, realPath } from '../../system/paths.ts';
import { excerpt } from '../../system/text.ts';
import type { Field } from '../field.ts';
import { NEVER_SEARCHED, suiteFolderOf } from '../passed-over.ts';
import { isRemark } from '../unused-keys.ts';
import type { JsonSuite } from './suite-file.ts';

export interface Inputs {
  fixtures: Fixture[];
  /** The prompt, followed by the names of any inputs that it does not mention. */
  prompt: string;
  warnings: Problem[];
}

/** Finds a path that a suite names. A suite cannot have a file from elsewhere on the machine sent to a model. */
export function findInput(
  suite: JsonSuite,
  field: Field,
  first: string[] = [],
  last: string[] = [],
): string | undefined {
  const given = (field.text() ?? '').replaceAll('\\', '/');
  const folder = dirname(suite.file);
  // Cases that have a file each may share the fixtures of the folder above.
  const shared = suiteFolderOf(suite.file) ?? folder;
  const repository = suite.repository();
  const bases = [...first, suite.home, folder, join(folder, 'files'), join(folder, 'fixtures'), repository];
  const paths = [...bases, suite.target?.root ?? [], shared, join(shared, 'fixtures'), ...last]
    .flat()
    .map((each) => resolve(each, given));
  // Some authors add this ending, so that their own tools pass over the file.
  const path = [...paths, ...paths.map((each) => `${each}.fixture`)].find(existsSync);
  if (!path || [repository, suite.target?.root ?? folder].some((root) => isWithin(root, realPath(path)))) return path;
  const message = `${excerpt(given, 80)} lies outside the repository or plugin.`;
  return refuse('INPUT_OUTSIDE', field.place, message, 'Copy it into evals/files/.');
}

export function requireInput(suite: JsonSuite, field: Field, first: string[] = []): string {
  const path = field.blank
    ? field.reject('a path', 'Name a file, or remove the entry.')
    : findInput(suite, field, first);
  if (path) return path;
  const fix = first[0]
    ? `Give its path from ${displayPath(first[0])}.`
    : "Give its path from the skill's folder, such as evals/files/a.csv.";
  return refuse('INPUT_MISSING', field.place, `There is no file ${excerpt(field.text() ?? '', 80)}.`, fix);
}

/** The files at or below `from`, without any that would give away the answers or hand the skill to the baseline. */
export function filesToStage(suite: JsonSuite, from: string, to: string): Fixture[] {
  const withheld = new Set([
    suite.file,
    ...(suite.target?.skills.map(({ file }) => file) ?? []),
    ...(isWithin(from, suite.file) ? suite.suitesBelow(from) : []),
  ]);
  if (!isDirectory(from)) return withheld.has(realPath(from)) ? [] : [{ from, to }];
  const repository = suite.repository();
  const skip = (path: string, name: string): boolean =>
    NEVER_SEARCHED.has(name) || withheld.has(realPath(path)) || !isWithin(repository, realPath(path));
  return walkFiles(from, { skip }).map(({ path, relative }) => ({ from: path, to: posix.join(to, relative) }));
}

const CONTENT = ['content', 'contents'];
const SOURCE = ['src', 'source', 'from'];
const PATH = ['path', 'dest', 'to', 'filename', 'file', 'name'];

const isByPath = (map: Field): boolean => !map.blank && map.keys().every((key) => /[./]/.test(key));

/** Whether a value names files and says nothing else. Any other map tells the suite's own runner how to make them. */
export function namesFiles(field: Field): boolean {
  if (!isRecord(field.value) || isByPath(field)) return true;
  const own = field.unclaimed([...CONTENT, ...SOURCE, ...PATH]).map(({ key }) => key);
  return own.length > 0 && field.keys().every((key) => own.includes(key) || isRemark(key, field.words));
}

/** Reads lists of paths, `{path, content}` and `{src, dest}`, and maps from path to content. `asMeant` may correct a content. */
export function readInputs(
  suite: JsonSuite,
  lists: Field[],
  prompt: string,
  asMeant: (content: Field) => string = (content) => String(content.value),
): Inputs {
  const entries = lists.flatMap((list) => list.items());
  const inline = (to: string, content: Field): Fixture[] => {
    if (typeof content.value !== 'string') content.reject('text', "Give the file's content as one string.");
    return [{ to, content: asMeant(content) }];
  };
  const named: { field: Field; files: Fixture[] }[] = [];
  const placed = entries.flatMap((each): Fixture[] => {
    const [content, source] = [each.get(...CONTENT), each.get(...SOURCE)];
    const path = isRecord(each.value) ? each.get(...PATH) : each;
    if ((content.value ?? null) !== null) return inline(destination(path, path.text()), content);
    if (!source.blank && !path.blank)
      return filesToStage(suite, requireInput(suite, source), destination(path, path.text()));
    if (path.value === undefined && isByPath(each))
      return each.rest().flatMap((file) => inline(destination(file, file.key), each.take(file)));
    const field = source.blank ? path : source;
    named.push({ field, files: filesToStage(suite, requireInput(suite, field), '.') });
    return [];
  });
  const warnings = named
    .filter(({ files }) => files.length === 0)
    .map(({ field }) => {
      const message = `${excerpt(field.text() ?? '', 80)} is not staged: it is empty, or is the skill or the suite itself.`;
      return problem('INPUT_WITHHELD', field.place, message, 'Remove it from the list.');
    });
  const kept = named.filter(({ files }) => files.length > 0);
  const places = placesFor(
    kept.map(({ field }) => field.text() ?? ''),
    prompt,
  );
  const fixtures = [
    ...kept.flatMap(({ files }, index) =>
      files.map((file) => ({ ...file, to: posix.join(places[index] ?? '.', file.to) })),
    ),
    ...placed,
  ];
  const unmentioned = [...places, ...placed.map(({ to }) => to)].filter((path) => !prompt.includes(basename(path)));
  const note = unmentioned.length > 0 ? `\n\nInput files, in the working directory: ${unmentioned.join(', ')}` : '';
  return { fixtures, prompt: prompt + note, warnings };
}

export function destination(field: Field, given: string | null): string {
  const path = posix.normalize((given ?? '').replaceAll('\\', '/'));
  if (!/^(\/|[A-Za-z]:|\.\.?(\/|$))|\/$|\0|(^|\/)\.git\//.test(path)) return path;
  return field.reject("a file's path within the workspace", 'Give a relative path, such as notes/a.md.');
}

/** Drops the folders that all the paths share, except those that the prompt spells out. The files keep their layout. */
function placesFor(paths: string[], prompt: string): string[] {
  const split = paths.map((path) => path.split(/[\\/]/).filter((part) => !['', '.', '..'].includes(part)));
  const spoken = prompt.replaceAll('\\', '/');
  const mayDrop = (depth: number): boolean =>
    split.every(
      (parts) =>
        depth < parts.length - 1 &&
        parts[depth] === split[0]?.[depth] &&
        !spoken.includes(parts.slice(depth, depth + 2).join('/')),
    );
  let dropped = 0;
  while (split.length > 0 && mayDrop(dropped)) dropped++;
  return split.map((parts) => parts.slice(dropped).join('/') || '.');
}
