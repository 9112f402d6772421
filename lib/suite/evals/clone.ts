import { join } from 'node:path';
import type { Fixture } from '../../model/case.ts';
import { walkFiles } from '../../system/files.ts';
import { ignoreTest } from '../../system/git-ignore.ts';
import { ancestors, isWithin, realPath } from '../../system/paths.ts';
import { isPrivateFile } from '../../system/secrets.ts';
import { PROJECT_FILE } from '../../target/project-root.ts';
import { NEVER_SEARCHED } from '../passed-over.ts';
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
  const root = suite.repository();
  const suites = new Set([...suite.suitesBelow(root), join(root, PROJECT_FILE)]);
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
