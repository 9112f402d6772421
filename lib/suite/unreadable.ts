import { dirname } from 'node:path';
import type { Case } from '../model/case.ts';
import { findSkill, type Plugin } from '../model/plugin.ts';
import type { Problem } from '../model/problem.ts';
import { problemReading, type WalkOptions, walkFiles } from '../system/files.ts';
import { isDirectory, isWithin, relativePath } from '../system/paths.ts';
import { isVirtualEnvironment, leadsOutOfSuite, leadsOutOfTarget, linkProblem, linksOut } from '../target/bounds.ts';
import { isBesideProject } from '../target/plugin.ts';
import { suitePathsIn } from './discover.ts';
import { NEVER_SEARCHED } from './passed-over.ts';
import type { Loaded } from './reader.ts';

/** Where a target keeps what it loads or runs. */
const PARTS = /^(\.claude-plugin|skills|agents|commands|hooks|scripts|references|assets|SKILL\.md)(\/|$)/;
/** Where suites are kept. */
const SUITE_FOLDERS = /(^|\/)(evals?|tests?|examples|plugins|skills|agents)(\/|$)/;

/** What cannot be read at or below a path. */
function unreadableAt(path: string, skip?: WalkOptions['skip']): Problem[] {
  const found: Problem[] = [];
  const onUnreadable = (problem: Problem): void => void found.push(problem);
  const files = isDirectory(path) ? walkFiles(path, { skip, onUnreadable }) : [{ path }];
  return [...found, ...files.flatMap((file) => problemReading(file.path))];
}

/** `checked` has the faults of each input so far: the cases of a file often share their inputs, a whole clone among them. */
function unreadableInputs(testCase: Case, checked: Map<string, Problem[]>): Problem[] {
  const { file, target, action } = testCase;
  const { fixtures, readable, setup } = testCase.workspace;
  const history = action.kind === 'hook-call' ? null : action.historyFile;
  const inputs: { from: string; without?: string[] }[] = [
    ...fixtures.filter((each) => 'from' in each),
    ...[...readable, ...(history ? [history] : [])].map((from) => ({ from })),
  ];
  const faults = inputs.flatMap(({ from, without = [] }) => {
    const skip = (path: string): boolean => without.includes(path);
    const key = [from, ...without].join('\0');
    if (!checked.has(key)) {
      // Without a target the case is not run, and nothing says where its suite ends.
      const links = target ? linksOut(from, leadsOutOfSuite(dirname(file), target), skip) : [];
      checked.set(key, links.length > 0 ? links.map(linkProblem) : unreadableAt(from, skip));
    }
    return checked.get(key) ?? [];
  });
  return [...faults, ...(setup && 'file' in setup ? unreadableAt(setup.file) : [])];
}

const searched = new WeakMap<Plugin, Problem[]>();

/** What a trial's copy of a plugin will lack, because it cannot be read or is a link that leads out. */
export function unreadableIn(plugin: Plugin): Problem[] {
  const known = searched.get(plugin);
  if (known) return known;
  const leadsOut = leadsOutOfTarget(plugin);
  const links: string[] = [];
  const skip = (path: string, name: string, isLink: boolean): boolean =>
    NEVER_SEARCHED.has(name) ||
    isBesideProject(plugin, path) ||
    isVirtualEnvironment(path) ||
    (isLink && leadsOut(path) && links.push(path) > 0);
  const all = [...unreadableAt(plugin.root, skip), ...links.map(linkProblem)];
  const suites = all.length > 0 ? suitePathsIn(plugin) : [];
  const found = all.filter(({ file }) => !suites.some((suite) => isWithin(suite, file ?? '')));
  searched.set(plugin, found);
  return found;
}

/** A case needs every part of its target, except the other skills where it tests one skill or a hook. */
function needs({ subject }: Case, target: Plugin, path: string): boolean {
  const own = subject.kind === 'skill' ? findSkill(target, subject.name) : undefined;
  const folder = own?.dir === target.root ? undefined : (own?.dir ?? own?.file);
  if (folder && (isWithin(folder, path) || isWithin(path, folder))) return true;
  const relative = relativePath(target.root, path);
  return PARTS.test(relative) && !((own || subject.kind === 'hook') && relative.startsWith('skills/'));
}

/** A case does not load without its inputs, and is skipped without a part of its target. The other cases go on. */
export function checkReadable(loaded: Loaded): Loaded {
  const checked = new Map<string, Problem[]>();
  const problems = loaded.cases.map((each) => unreadableInputs(each, checked));
  const cases = loaded.cases
    .filter((_, index) => problems[index]?.length === 0)
    .map((testCase) => {
      const { target, skip, warnings } = testCase;
      const lacking = target ? unreadableIn(target) : [];
      if (!target || lacking.length === 0) return testCase;
      const needed = lacking.find(({ file }) => needs(testCase, target, file ?? ''));
      const fault = needed?.code === 'INPUT_OUTSIDE' ? 'is a link out of its repository' : 'cannot be read';
      const cause = needed && {
        ...needed,
        message: `${relativePath(target.root, needed.file ?? '')} of ${target.name} ${fault}.`,
      };
      return { ...testCase, skip: skip ?? cause ?? null, warnings: [...warnings, ...lacking] };
    });
  return { ...loaded, cases, problems: [...loaded.problems, ...problems.flat()] };
}

/**
 * Reports what the search for suites could not read, once. It is an error where cases may be hidden in it, and
 * otherwise, as with a database's data folder, a warning.
 */
export function withUnsearched({ cases, problems }: Loaded, unsearched: Problem[], roots: string[]): Loaded {
  if (unsearched.length === 0) return { cases, problems };
  const mayHideCases = (path: string): boolean =>
    roots.some((root) => root === path || SUITE_FOLDERS.test(relativePath(dirname(root), path))) ||
    cases.some(({ file, target }) => dirname(dirname(file)) === dirname(path) && dirname(path) !== target?.root);
  const byPath = new Map(unsearched.map((each) => [each.file ?? '', each]));
  for (const { file } of problems) byPath.delete(file ?? '');
  const errors = [...byPath].filter(([path]) => cases.length === 0 || mayHideCases(path)).map(([, each]) => each);
  const warnings = [...byPath.values()].filter((each) => !errors.includes(each));
  const isOther = ({ file }: Problem): boolean => !byPath.has(file ?? '');
  return {
    cases: cases.map((each) => ({ ...each, warnings: [...each.warnings.filter(isOther), ...warnings] })),
    problems: [...problems, ...errors],
  };
}
