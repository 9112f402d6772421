import { basename, dirname, join } from 'node:path';
import type { Plugin } from '../model/plugin.ts';
import type { Problem } from '../model/problem.ts';
import { problemReading, walkFiles } from '../system/files.ts';
import { ancestors, isDirectory, isFile } from '../system/paths.ts';
import { PROJECT_FILE } from '../target/project-root.ts';
import { isResultFolder, NEVER_SEARCHED } from './passed-over.ts';
import type { Reader } from './reader.ts';
import { READERS } from './readers.ts';

export interface SuiteFile {
  file: string;
  reader: Reader;
  /** The other files that it is read from. */
  parts?: string[];
}

export { NEVER_SEARCHED };

/** Some formats are known by their content, not by a file's name. */
const EVAL_FILE = /[\\/]evals[\\/].*\.(json|ya?ml)$/;

export interface Found {
  /** In path order. A suite's own fixtures are not searched. */
  suites: SuiteFile[];
  /** The folders that could not be searched, and the files of a suite that could not be told from others. */
  unsearched: Problem[];
  /** The files that no reader claims. */
  unclaimed: string[];
  /** The folders in which other tools have left results. */
  results: string[];
}

/** The files and folders of every suite at or below a path, and the results that other tools have left there. */
export function suitesBelow(path: string): string[] {
  const { suites, results } = findSuites(path);
  return [...suites.flatMap(({ file, reader }) => [file, ...reader.owns(file)]), ...results];
}

/** The suite files at or below a path. */
export function findSuites(path: string): Found {
  const unsearched: Problem[] = [];
  const onUnreadable = (problem: Problem): void => void unsearched.push(problem);
  const results: string[] = [];
  const skip = (each: string, name: string): boolean => {
    if (isResultFolder(each)) results.push(each);
    return results.at(-1) === each || NEVER_SEARCHED.has(name) || each.endsWith(join('.claude', 'worktrees'));
  };
  const files = isFile(path) ? [path] : walkFiles(path, { skip, onUnreadable }).map((each) => each.path);
  const unclaimed: string[] = [];
  const parts = new Set<string>();
  const suites = files.flatMap((file): SuiteFile[] => {
    if (parts.has(file)) return [];
    const reader = READERS.find((each) => each.claims(file));
    if (!reader && EVAL_FILE.test(file)) unsearched.push(...problemReading(file));
    if (!reader) unclaimed.push(file);
    const own = reader?.parts?.(file) ?? [];
    for (const part of own) parts.add(part);
    return reader ? [{ file, reader, parts: own }] : [];
  });
  const suiteFolders = new Set(suites.map(({ file }) => dirname(file)));
  const isInput = (folder: string): boolean =>
    ['fixtures', 'files', 'resources', 'inputs'].includes(basename(folder)) && suiteFolders.has(dirname(folder));
  const own = suites.filter(({ file }) => !parts.has(file) && !ancestors(dirname(file)).some(isInput));
  return { suites: own, unsearched, unclaimed, results };
}

/** The parts of a target that hold its suites and their results. A trial gets a copy without them. */
export function suitePathsIn(plugin: Plugin): string[] {
  const folders = [plugin.root, ...plugin.skills.flatMap((skill) => skill.dir ?? [])];
  const evals = folders.map((folder) => join(folder, 'evals')).filter(isDirectory);
  // It says what the suites' keys mean, and editing that must cost no trial.
  const mapping = [join(plugin.root, PROJECT_FILE)].filter(isFile);
  return [...new Set([...evals, ...mapping, ...suitesBelow(plugin.root)])];
}
