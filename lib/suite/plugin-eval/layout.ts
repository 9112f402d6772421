import { basename, dirname, isAbsolute, join } from 'node:path';
import { isRecord } from '../../system/documents.ts';
import { listIfReadable, tryReadJson } from '../../system/files.ts';
import { isDirectory, isFile, isWithin } from '../../system/paths.ts';
import { withinProject } from '../../target/locate.ts';
import { MANIFEST } from '../../target/plugin.ts';
import { peek } from '../peek.ts';

const CASE_FILE = /^(prompt\.md|case\.ya?ml)$/i;
const CASE_FILES = ['prompt.md', 'case.yaml', 'case.yml'];
const RESERVED = ['results', 'mocks'];

/** The entry of that name in any letter case, as a Mac would find it. */
export function entryIn(folder: string, name: string, entries = listIfReadable(folder)): string | undefined {
  const names = entries.map((entry) => entry.name);
  const found = names.includes(name) ? name : names.find((each) => each.toLowerCase() === name);
  return found && join(folder, found);
}

function caseFileIn(folder: string): string | undefined {
  const entries = listIfReadable(folder);
  return CASE_FILES.map((name) => entryIn(folder, name, entries)).find((file) => file && isFile(file));
}

export function staysInside(path: string): boolean {
  return path.trim() !== '' && !isAbsolute(path) && !path.split(/[\\/]/).includes('..');
}

/** What the manifest gives as `experimental.evals`, valid or not. */
export function declaredEvalDir(root: string): unknown {
  const manifest = tryReadJson(join(root, MANIFEST));
  return isRecord(manifest) && isRecord(manifest.experimental) ? manifest.experimental.evals : undefined;
}

export function evalDirOf(root: string, flag?: string): string {
  const declared = flag ?? declaredEvalDir(root);
  const relative = typeof declared === 'string' && staysInside(declared) ? declared : 'evals';
  return join(root, relative).replace(/[\\/]$/, '');
}

function isTarget(folder: string): boolean {
  return isFile(join(folder, MANIFEST)) || isFile(join(folder, 'SKILL.md'));
}

/** The folder and those above it, stopping short of the plugin or skill that holds it. */
function belowTarget(folder: string): string[] {
  const all = withinProject(folder);
  const top = all.findIndex(isTarget);
  return top === -1 ? all : all.slice(0, top);
}

/** The eval directory that holds a case, if one does. */
export function suiteFolder(dir: string, flag?: string): string | undefined {
  const root = withinProject(dir).find((each) => isFile(join(each, MANIFEST)));
  const declared = root && evalDirOf(root, flag);
  if (declared && declared !== root && isWithin(declared, dir)) return declared;
  return belowTarget(dir).find((each) => basename(each) === 'evals');
}

/** One file stands for each case: its prompt.md, or else its case.yaml. */
export function isCaseFile(file: string): boolean {
  const dir = dirname(file);
  if (!CASE_FILE.test(basename(file)) || caseFileIn(dir) !== file) return false;
  const suite = suiteFolder(dir);
  if (!suite) return hasSignsOfCase(dir);
  const between = belowTarget(dir).filter((each) => isWithin(suite, each));
  // A folder above may hold thousands of cases, so it is not listed for each.
  if (between.some((each) => each !== dir && CASE_FILES.some((name) => isFile(join(each, name))))) return false;
  if (between.some((each) => dirname(each) === suite && RESERVED.includes(basename(each)))) return false;
  // Other tools keep a bare prompt.md in their own evals folders.
  return hasSignsOfCase(dir) || !(entryIn(suite, 'evals.json') || hasOwnRunner(suite, dir));
}

/** A script in the suite's folder runs and grades its cases, unless a case beside this one has graders. */
function hasOwnRunner(suite: string, dir: string): boolean {
  const hasScript = listIfReadable(suite).some(({ name }) => /\.(py|sh|[cm]?[jt]s|rb)$/.test(name));
  return hasScript && !listIfReadable(dirname(dir)).some(({ name }) => hasSignsOfCase(join(dirname(dir), name)));
}

function hasSignsOfCase(dir: string): boolean {
  if (entryIn(dir, 'graders')) return true;
  const yaml = entryIn(dir, 'case.yaml');
  return Boolean(yaml && (entryIn(dir, 'prompt.md') || suiteFolder(dir) || /^\s*schema_version\s*:/m.test(peek(yaml))));
}

/** The whole eval directory. For a case that stands elsewhere, its folder, and the mocks and results above it. */
export function ownedByCase(file: string): string[] {
  const dir = dirname(file);
  const suite = suiteFolder(dir);
  if (suite) return [suite];
  if (isTarget(dir)) return [file, ...['case.yaml', 'graders', 'mocks'].flatMap((name) => entryIn(dir, name) ?? [])];
  const shared = belowTarget(dir).flatMap((folder) => RESERVED.map((name) => join(folder, name)));
  return [dir, ...(withinProject(dir).some(isTarget) ? shared.filter(isDirectory) : [])];
}

/** Either file of a case names the whole case. */
export function wholeCase(path: string): string {
  return CASE_FILE.test(basename(path)) && isFile(path) ? dirname(path) : path;
}

/** The other files that make up a case. */
export function partsOfCase(file: string): string[] {
  const dir = dirname(file);
  const entries = listIfReadable(dir);
  const graders = entryIn(dir, 'graders', entries);
  const pages = graders ? listIfReadable(graders).map(({ name }) => join(graders, name)) : [];
  return [entryIn(dir, 'case.yaml', entries) ?? file, ...pages.filter((page) => /\.md$/i.test(page))].filter(
    (each) => each !== file,
  );
}
