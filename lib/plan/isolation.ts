// What a trial may read: the system and the user's toolchains, and nothing else of the home or the repository.

import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { type Experiment, type Isolation, pluginsOf } from '../model/experiment.ts';
import { homeOf } from '../system/caller.ts';
import { listIfReadable } from '../system/files.ts';
import { repositoryRoot } from '../system/git.ts';
import { gitFolder } from '../system/git-ignore.ts';
import { isDirectory, isFile, isWithin, outermost, realPath, statOf } from '../system/paths.ts';
import type { Env } from '../system/process.ts';
import { temporaryRoot } from '../workspace/scratch.ts';
import {
  packageFolderOf,
  programsIn,
  toolchainVariables,
  userPackages,
  withInstallations,
} from '../workspace/toolchains.ts';
import { allBut } from '../workspace/view.ts';

export interface Private extends Pick<Isolation, 'suitePaths' | 'variables'> {
  /** The host's own files, and the paths that the run was given. */
  others: string[];
}

export function hiddenAndToolchains(
  { cases }: Experiment,
  { suitePaths, others, variables }: Private,
  callerEnv: Env,
): Pick<Isolation, 'hidden' | 'toolchains'> {
  const home = realPath(homeOf(callerEnv));
  const roots = new Set(cases.flatMap(({ arms }) => arms.flatMap(pluginsOf)).map(({ root }) => root));
  const own = outermost([...roots, ...suitePaths]);
  const repositories = [...new Set(own.flatMap(repositoriesOf))];
  // A container may have `/` or `/tmp` as its home or its repository.
  const needed = [temporaryRoot(), realPath('/bin/sh')];
  const hideable = (paths: string[]): string[] =>
    [...new Set(paths.map(realPath))].filter(
      (path) => (isFile(path) || isDirectory(path)) && !needed.some((each) => isWithin(path, each)),
    );
  const closed = hideable([...roots, ...suitePaths, ...repositories.map((root) => join(root, '.git')), ...others]);
  const wide = hideable([home, ...repositories, ...(callerEnv.RUNNER_TEMP ? [callerEnv.RUNNER_TEMP] : [])]);
  const hidden = [...new Set([...closed, ...wide, ...hideable(settingsKeptElsewhere(home))])];

  const isWide = (path: string): boolean => wide.some((each) => isWithin(path, each));
  const isClosed = (path: string): boolean =>
    closed.some((each) => isWithin(each, path) && !isWithin(each, packageFolderOf(path) ?? dirname(each)));
  const tops = outermost(hidden);
  const toolchains = toolchainPaths(callerEnv, variables, home).filter(
    (path) => tops.some((each) => isWithin(each, path)) && !isWide(path) && !isClosed(path),
  );
  return { hidden, toolchains: outermost(toolchains).flatMap((path) => allBut(path, closed)) };
}

/** A worktree's history is in another folder, which its `.git` file names. */
function repositoriesOf(path: string): string[] {
  const root = repositoryRoot(path);
  return root ? [root, repositoryRoot(gitFolder(root)) ?? root] : [];
}

/** Such as a `~/.aws` that is a link to another disk. */
function settingsKeptElsewhere(home: string): string[] {
  return listIfReadable(home)
    .filter((entry) => entry.name.startsWith('.') && entry.isSymbolicLink())
    .map(({ name }) => join(home, name));
}

/** A path that is passed with `--env` is meant for the trial, and is the way to show it one more. */
function toolchainPaths(callerEnv: Env, variables: Env, home: string): string[] {
  const pathsIn = (...values: (string | undefined)[]): string[] =>
    values.flatMap((value) => value?.split(delimiter) ?? []).filter((path) => isAbsolute(path) && statOf(path));
  const env = { ...toolchainVariables(callerEnv), ...variables };
  const folders = [...pathsIn(env.PATH), ...pathsIn(env.VIRTUAL_ENV).map((folder) => join(folder, 'bin'))];
  return [
    ...pathsIn(...Object.values(env)).map(realPath),
    ...withInstallations([...new Set(folders.map(realPath))].flatMap(programsIn), home),
    ...userPackages(callerEnv).map(({ folder }) => folder),
  ];
}
