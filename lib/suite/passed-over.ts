import { basename, join } from 'node:path';
import { listIfReadable } from '../system/files.ts';
import { isFile } from '../system/paths.ts';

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
