import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import picomatch from 'picomatch';
import type { Fixture } from '../../model/case.ts';
import { walkFiles } from '../../system/files.ts';
import { isDirectory, isFile, isWithin, realPath, relativePath } from '../../system/paths.ts';
import { NEVER_SEARCHED } from '../passed-over.ts';
import { repositoryOf } from './inputs.ts';
import type { JsonSuite } from './suite-file.ts';

interface IgnoreRule {
  ignores: boolean;
  matches(path: string): boolean;
}

const clones = new WeakMap<JsonSuite, Fixture[]>();

/**
 * The files of the target's repository as they are now, without its suites, their results, and what it tells git to
 * ignore. They are listed once, so that nothing which a run writes there can reach a later trial.
 */
export function cloneOf(suite: JsonSuite): Fixture[] {
  const files = clones.get(suite) ?? listRepository(suite);
  clones.set(suite, files);
  return files;
}

function listRepository(suite: JsonSuite): Fixture[] {
  const root = repositoryOf(suite);
  const suites = new Set(suite.suitesBelow(root));
  const rules = new Map([[root, [...rulesIn(root, '.git/info/exclude'), ...rulesIn(root, '.gitignore')]]]);
  const rulesFor = (folder: string): IgnoreRule[] => {
    const found = rules.get(folder) ?? [...rulesFor(dirname(folder)), ...rulesIn(folder, '.gitignore')];
    rules.set(folder, found);
    return found;
  };
  const skip = (path: string, name: string): boolean =>
    NEVER_SEARCHED.has(name) ||
    /^\.env(\.local)?$/.test(name) ||
    path.endsWith(join('.claude', 'worktrees')) ||
    !isWithin(root, realPath(path)) ||
    [...suites].some((each) => isWithin(each, realPath(path))) ||
    rulesFor(dirname(path)).findLast((rule) => rule.matches(path))?.ignores === true;
  return walkFiles(root, { skip }).map(({ path, relative }) => ({ from: path, to: relative }));
}

/** git itself is not asked: a repository's settings can make it start a program, and loading a suite starts none. */
function rulesIn(folder: string, name: string): IgnoreRule[] {
  const file = join(folder, name);
  const lines = isFile(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.flatMap((raw) => {
    const line = raw.trim();
    const pattern = line.replace(/^!/, '').replace(/\/$/, '');
    const glob = pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`;
    if (line.startsWith('#') || pattern === '' || glob === '' || glob.length > 1000) return [];
    const fits = picomatch(glob, { dot: true, nobrace: true, noextglob: true, nonegate: true });
    const matches = (path: string): boolean =>
      fits(relativePath(folder, path)) && (!line.endsWith('/') || isDirectory(path));
    return [{ ignores: !line.startsWith('!'), matches }];
  });
}
