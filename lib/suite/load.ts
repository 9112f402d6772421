import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Case, idPrefix } from '../model/case.ts';
import type { RunOptions } from '../model/options.ts';
import { findSkill, type Plugin } from '../model/plugin.ts';
import { isSystemError, type Problem, problem, UserError } from '../model/problem.ts';
import { unreadable } from '../system/files.ts';
import { ancestors, isDirectory, isWithin, realPath } from '../system/paths.ts';
import { linkedCopies } from '../target/linked-copies.ts';
import { mirrorOf, type Targets } from '../target/locate.ts';
import { projectRoot } from '../target/project-root.ts';
import { findSuites, type SuiteFile, suitesBelow } from './discover.ts';
import { lintPrompt } from './prompt-lint.ts';
import type { Loaded, ReadContext } from './reader.ts';
import { withoutRepeats } from './repeats.ts';
import { withRecordedFacts } from './skill-sentences.ts';
import { strayFiles } from './stray-files.ts';
import { lintText } from './text-lint.ts';
import { withToolsChecked } from './tool-names.ts';
import { unknownKeyMessages } from './unknown-keys.ts';
import { checkReadable, withUnsearched } from './unreadable.ts';

export interface Suites extends Loaded {
  /** The files and folders of every suite found, which no trial may read. */
  paths: string[];
}

/** Loads the cases that the user's paths ask for. One bad file does not hide the others. */
export function loadSuites(paths: string[], targets: Targets, options?: RunOptions): Suites {
  const missing = paths.filter((path) => !existsSync(path));
  if (missing.length > 0) {
    const fix = 'Give a marketplace, plugin, skill, suite or test, or a folder above them.';
    throw new UserError(
      ...missing.map((file) => problem('PATH_MISSING', { file }, 'There is no such file or folder.', fix)),
    );
  }
  const read = new Map<string, Loaded>();
  const cases = new Set<Case>();
  const problems = new Map<string, Problem>();
  const warnings = new Set<Problem>();
  const owned = new Set<string>();
  const searches = paths.map((path) => {
    const scope = scopeOf(realPath(path), targets);
    const found = scope.roots.map(findSuites);
    return {
      scope,
      suites: found.flatMap((each) => each.suites),
      unsearched: found.flatMap((each) => each.unsearched),
      unclaimed: found.flatMap((each) => each.unclaimed).filter(scope.holds),
    };
  });
  const copies = linkedCopies(
    searches.flatMap(({ suites }) => suites.map(({ file }) => file)),
    targets,
  );
  for (const { scope, suites } of searches) {
    for (const suite of suites) {
      for (const each of suite.reader.owns(suite.file)) owned.add(each);
      if (copies.has(suite.file)) continue;
      const loaded =
        read.get(suite.file) ?? readSuite(suite, { targets, options, target: targets.forSuite(dirname(suite.file)) });
      read.set(suite.file, loaded);
      const wanted = loaded.cases.filter((each) => scope.holds(suite.file) || scope.concerns(each));
      for (const each of wanted) cases.add(each);
      if (wanted.length === 0 && !scope.holds(suite.file)) continue;
      for (const each of loaded.warnings ?? []) warnings.add(each);
      // Several suites may share one faulty file.
      for (const each of loaded.problems) problems.set(JSON.stringify(each), each);
    }
  }
  const unsearched = searches.flatMap((each) => each.unsearched.filter(({ file }) => each.scope.holds(file ?? '')));
  const { kept, repeats } = withoutRepeats([...cases], (file) => read.get(file)?.isGuess === true);
  const all = [...read.values()].flatMap((each) => each.cases);
  const reported = new Set([...problems.values(), ...all.flatMap((each) => each.warnings)].map(({ file }) => file));
  const strays = searches
    .flatMap(({ unclaimed, suites }) => strayFiles(unclaimed, suites, all))
    .filter(({ file }) => !reported.has(file));
  const loaded = { cases: withUniqueIds(kept), problems: [...problems.values()] };
  return {
    ...withUnsearched(loaded, unsearched, paths.map(realPath)),
    warnings: [...warnings, ...repeats, ...strays, ...unknownKeyMessages(kept)],
    paths: [...owned],
  };
}

export function readSuite({ file, reader, parts = [] }: SuiteFile, context: ReadContext): Loaded {
  try {
    return withLint(withToolsChecked(checkReadable(reader.read(file, context, suitesBelow)), parts), file, parts);
  } catch (error) {
    if (error instanceof UserError) return { cases: [], problems: error.problems };
    if (!isSystemError(error)) throw error;
    return { cases: [], problems: [unreadable(error.path ?? file, error)] };
  }
}

function withLint(loaded: Loaded, file: string, parts: string[]): Loaded {
  if (loaded.cases.length === 0) return loaded;
  return {
    ...loaded,
    cases: loaded.cases
      .map(withRecordedFacts)
      .map((each) => ({ ...each, warnings: [...each.warnings, ...lintPrompt(each, parts)] })),
    warnings: [...(loaded.warnings ?? []), ...[file, ...parts].flatMap(lintText)],
  };
}

interface Scope {
  roots: string[];
  holds(file: string): boolean;
  concerns(each: Case): boolean;
}

/** A plugin's tests may stand under `examples/`, and a skill's or agent's anywhere in its plugin's suites. */
function scopeOf(given: string, targets: Targets): Scope {
  const path = basename(given) === 'SKILL.md' ? dirname(given) : given;
  const plugin = targets.enclosing(isDirectory(path) ? path : dirname(path));
  const mirror = plugin && mirrorOf(plugin.root, 'plugins', 'examples')?.path;
  const part = plugin && partAt(plugin, path);
  if (plugin && part && path !== plugin.root) {
    const folders = new Set([part.name, basename(path, '.md')]);
    const own = [path, ...(mirror ? [...folders].map((folder) => join(mirror, `${part.kind}s`, folder)) : [])];
    const names = (each: Case): string[] => [
      ...(each.subject.kind === part.kind ? [each.subject.name] : []),
      ...(part.kind === 'skill' ? each.selection.flatMap((rule) => rule.skills) : []),
    ];
    const only = part.kind === 'skill' && plugin.skills.length === 1;
    return {
      roots: [plugin.root, ...(mirror ? [mirror] : []), ...suiteFoldersAbove(plugin.root)],
      holds: (file) => own.some((folder) => isWithin(folder, file)),
      concerns: (each) =>
        each.target === plugin && (names(each).includes(part.name) || (only && each.subject.kind === 'plugin')),
    };
  }
  const own = [path, ...mirrorsOf(path)];
  const folderOf = ({ target, subject }: Case): string | null | undefined =>
    target && subject.kind === 'skill' ? findSkill(target, subject.name)?.dir : null;
  return {
    roots: [...own, ...(path === plugin?.root ? suiteFoldersAbove(path) : [])],
    holds: (file) => own.some((folder) => isWithin(folder, file)),
    concerns: (each) => each.target === plugin || folderOf(each) === path,
  };
}

/** Where a project keeps the suites of all its skills, each of which says which one it tests. */
function suiteFoldersAbove(root: string): string[] {
  const top = projectRoot(root);
  return ancestors(root)
    .filter((folder) => folder !== root && isWithin(top, folder))
    .flatMap((folder) => ['evals', 'evaluations', 'tests'].map((name) => join(folder, name)))
    .filter((folder) => isDirectory(folder) && !isWithin(folder, root));
}

function partAt(plugin: Plugin, path: string): { kind: 'skill' | 'agent'; name: string } | null {
  const skill = plugin.skills.find((each) => (each.dir ?? each.file) === path);
  if (skill) return { kind: 'skill', name: skill.name };
  const agent = plugin.agents.find((each) => each.file === path);
  return agent ? { kind: 'agent', name: agent.name } : null;
}

/** For `plugins`, `plugins/<category>` or `plugins/<category>/<plugin>`, the same folder under `examples`. */
function mirrorsOf(path: string): string[] {
  const match = /^(.*[\\/])plugins((?:[\\/][^\\/]+){0,2})$/.exec(path);
  return match ? [`${match[1]}examples${match[2]}`].filter(isDirectory) : [];
}

/** Two plugins may each have an `evals/smoke`. */
function withUniqueIds(cases: Case[]): Case[] {
  const counts = new Map<string, number>();
  for (const each of cases) counts.set(each.id, (counts.get(each.id) ?? 0) + 1);
  const taken = new Map<string, number>();
  return cases.map((each) => {
    const base = counts.get(each.id) === 1 ? each.id : idPrefix(each.target?.name ?? null, each.format) + each.id;
    const serial = (taken.get(base) ?? 0) + 1;
    taken.set(base, serial);
    return { ...each, id: serial === 1 ? base : `${base}~${serial}` };
  });
}
