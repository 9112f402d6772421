import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listIfReadable } from '../system/files.ts';
import { ancestors, isFile } from '../system/paths.ts';

/** Folders that hold neither a suite nor a part of a target. */
export const NEVER_SEARCHED = new Set(['.git', '.skill-lab', 'node_modules', '.venv', '__pycache__', '.DS_Store']);

/** `<skill>-workspace`, where the runners of `evals.json` keep graded answers and old copies of the skill. */
export function isResultFolder(path: string): boolean {
  // A configuration can give the folder any name, so one round of results is known by itself too.
  if (basename(path).startsWith('iteration-')) return isFile(join(path, 'benchmark.json'));
  if (!path.endsWith('-workspace') || isFile(join(path, 'SKILL.md'))) return false;
  return (
    isFile(join(path.slice(0, -'-workspace'.length), 'SKILL.md')) ||
    listIfReadable(path).some(({ name }) => /^(iteration-.+|skill-snapshot)$/.test(name))
  );
}

const SUITE_FOLDER = /^\.?(evals?|evaluations?)$/i;
const SUITE_NAME = /eval|trigger|quer(y|ies)|routing|scenario|cases|prompts|activation/i;
const TEST_FOLDER = /^(tests?|benchmarks?)$/i;
/** A skill's own material, and a case's inputs. A suite in one of these is an example, or is itself being tested. */
const MATERIAL_FOLDER =
  /^(fixtures?|files|inputs?|resources|scaffolds|templates?|assets|references?|schemas?|mocks|src|lib|docs)$/i;
const RESULT_FOLDER =
  /^(results?|runs?|baselines?|outputs?|reports?|snapshots?|history|transcripts|logs|archive|iteration-.*)$/i;
const RESULT_NAME =
  /(^|[._-])(results?|baselines?|reports?|grading|grades|timing|metadata|snapshot|summary|scorecard|feedback)([._-]|$)|^benchmark\.|^result\.md$/i;

/** The nearest folder of such a name above a file, short of the skill, plugin or repository that holds it. */
function folderAbove(file: string, name: RegExp): string | undefined {
  const names = file.split(/[\\/]/).slice(-5, -1).reverse();
  const depth = names.findIndex((each) => name.test(each));
  // Most files are ruled out by their path alone, which costs no look at the disk.
  const folders = depth === -1 ? [] : ancestors(dirname(file)).slice(0, depth + 1);
  return folders.some(isTop) ? undefined : folders.at(-1);
}

/** Whether a folder is a skill, a plugin or a repository. */
export function isTop(folder: string): boolean {
  return ['SKILL.md', '.claude-plugin', '.git'].some((name) => existsSync(join(folder, name)));
}

/** The `evals/` or `evaluations/` folder that holds a file. */
export function suiteFolderOf(file: string): string | undefined {
  return folderAbove(file, SUITE_FOLDER);
}

/** Whether a file's name or place makes it worth opening, to see if it is a suite. */
export function mayBeSuite(file: string): boolean {
  const isLikely = SUITE_NAME.test(basename(file)) || suiteFolderOf(file) || folderAbove(file, TEST_FOLDER);
  return Boolean(isLikely) && !folderAbove(file, MATERIAL_FOLDER);
}

/** What a run leaves beside its suite, going by the name of the file or of a folder above it. */
export function isResultFile(file: string): boolean {
  return RESULT_NAME.test(basename(file)) || folderAbove(file, RESULT_FOLDER) !== undefined;
}
