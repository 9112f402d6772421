import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { Fixture } from '../../model/case.ts';
import { walkFiles } from '../../system/files.ts';
import { ancestors, isDirectory, isFile, isWithin, realPath, relativePath } from '../../system/paths.ts';
import { isPrivateFile } from '../../system/private-files.ts';
import { NEVER_SEARCHED } from '../passed-over.ts';
import { repositoryOf } from './inputs.ts';
import type { JsonSuite } from './suite-file.ts';
import { sourceTest } from './target-source.ts';

const clones = new WeakMap<JsonSuite, Fixture[]>();

/**
 * The files of the target's repository as they are now, without the target's source, its suites, their results, and
 * what git ignores. They are listed once, so that nothing which a run writes there can reach a later trial.
 */
export function cloneOf(suite: JsonSuite): Fixture[] {
  const files = clones.get(suite) ?? listRepository(suite);
  clones.set(suite, files);
  return files;
}

function listRepository(suite: JsonSuite): Fixture[] {
  const root = repositoryOf(suite);
  const suites = new Set(suite.suitesBelow(root));
  const isIgnored = ignoreTest(root);
  const isSource = suite.target ? sourceTest(suite.target, root) : () => false;
  const skip = (path: string, name: string): boolean =>
    NEVER_SEARCHED.has(name) ||
    isPrivateFile(name) ||
    path.endsWith(join('.claude', 'worktrees')) ||
    !isWithin(root, realPath(path)) ||
    ancestors(realPath(path)).some((each) => suites.has(each)) ||
    isIgnored(path) ||
    isSource(path);
  return walkFiles(root, { skip }).map(({ path, relative }) => ({ from: path, to: relative }));
}

/** git itself is not asked: a repository's settings can make it start a program, and loading a suite starts none. */
function ignoreTest(root: string): (path: string) => boolean {
  const rules = new Map([[root, rulesIn(root, '.git/info/exclude', '.gitignore')]]);
  return (path) => {
    // The nearest .gitignore that has a rule for the path decides.
    for (const folder of ancestors(dirname(path)).filter((each) => isWithin(root, each))) {
      const own = rules.get(folder) ?? rulesIn(folder, '.gitignore');
      rules.set(folder, own);
      const { ignored, unignored } = own.test(relativePath(folder, path) + (isDirectory(path) ? '/' : ''));
      if (ignored || unignored) return ignored;
    }
    return false;
  };
}

function rulesIn(folder: string, ...names: string[]): Ignore {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true });
  for (const file of names.map((name) => join(folder, name)).filter(isFile)) rules.add(readFileSync(file, 'utf8'));
  return rules;
}
