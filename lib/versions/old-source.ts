import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import { type Problem, problem, refuse } from '../model/problem.ts';
import { NEVER_SEARCHED } from '../suite/discover.ts';
import { copyFile, walkFiles } from '../system/files.ts';
import { exportCommit, ignoredPaths, repositoryRoot, resolveCommit } from '../system/git.ts';
import { displayPath, isDirectory, isFile, isWithin, realPath, statOf } from '../system/paths.ts';
import { isPrivateFile } from '../system/secrets.ts';
import { excerpt } from '../system/text.ts';
import { isVirtualEnvironment } from '../target/bounds.ts';
import { branchOf, forkPoint } from './branches.ts';

/** Where the old versions of a run's targets stand. */
export interface OldSource {
  folder: string;
  /** `--against` as the manifest keeps it, so that a resumed run meets the same version after the ref has moved. */
  pinned: Pick<RunOptions, 'against' | 'againstCommit'>;
  /** Where a target's old version may be, the likeliest first. */
  placesOf(target: Plugin): string[];
  /** What git ignores in each target, apart from installed packages. The old version has today's. */
  builds: Map<Plugin, string[]>;
  isOtherBranch: boolean;
  warnings: Problem[];
}

/** A name that is both a ref and a folder is the ref; `./name` is the folder. */
export async function oldSource(
  against: string,
  pinnedCommit: string | undefined,
  targets: Plugin[],
  newFolder: () => string,
): Promise<OldSource> {
  const [repository, ...others] = new Set(targets.flatMap(({ root }) => repositoryRoot(root) ?? []));
  const named = repository && (await resolveCommit(repository, pinnedCommit ?? against));
  if (!named && !pinnedCommit && against !== '' && isDirectory(against)) return inFolder(realPath(against));
  if (others.length > 0) {
    const fix = "Evaluate each repository's plugins in a run of their own.";
    refuse('AGAINST_INVALID', null, 'The targets are in several git repositories, which share no ref.', fix);
  }
  if (!repository || !named) return refuseUnknown(pinnedCommit ?? against, repository);
  const branch = await branchOf(repository, against);
  const commit = branch && !pinnedCommit ? await forkPoint(repository, against) : named;
  const isOtherBranch = branch !== undefined && branch !== (await branchOf(repository, 'HEAD'));
  const hasMoved = branch && against !== 'HEAD' && commit !== (await resolveCommit(repository, against));
  const moved = `${against} has moved on, so the old version is ${commit.slice(0, 8)}, where your work left it.`;

  // Under the repository's own name, since a skill or plugin with no manifest is named after its folder.
  const folder = join(newFolder(), basename(repository));
  const { code, stderr } = await exportCommit(repository, commit, folder);
  if (code !== 0) {
    const message = `git could not write out ${against}: ${excerpt(stderr, 300)}`;
    refuse('AGAINST_INVALID', null, message, 'Check it out in another folder, and give --against that folder.');
  }
  const placeOf = ({ root }: Plugin): string => join(folder, relative(repository, root));
  const tracked = targets.filter((each) => isWithin(repository, each.root) && isDirectory(placeOf(each)));
  const hollow = tracked.flatMap((target) => missingSubmodules(target, placeOf(target)));
  const builds = new Map<Plugin, string[]>();
  for (const target of tracked) builds.set(target, await lendIgnored(target, placeOf(target)));
  return {
    folder,
    pinned: { against, againstCommit: commit },
    placesOf: (target) => (tracked.includes(target) ? [placeOf(target)] : []),
    builds,
    isOtherBranch,
    warnings: [
      ...(hasMoved ? [problem('AGAINST_MOVED', null, moved, '')] : []),
      ...hollow,
      ...[...builds].flatMap(lentWarning),
    ],
  };
}

function refuseUnknown(against: string, repository: string | undefined): never {
  const message = repository
    ? `--against "${against}" is neither a folder nor a branch, tag or commit of ${displayPath(repository) === '.' ? 'this repository' : displayPath(repository)}.`
    : `--against "${against}" is not a folder, and the target is in no git repository.`;
  const fix = repository
    ? 'Correct the name, commit the old version, or fetch it: a shallow clone, as in CI, has no other branch and no history.'
    : 'Give the folder that holds the old version.';
  return refuse('AGAINST_INVALID', null, message, fix);
}

/** The folder is the old target itself, or a copy of any folder above the target. */
function inFolder(folder: string): OldSource {
  return {
    folder,
    pinned: { against: folder },
    placesOf: ({ root }) => {
      const names = root.split(sep).filter(Boolean);
      return [...names.map((_, from) => join(folder, ...names.slice(from))), folder];
    },
    builds: new Map(),
    isOtherBranch: false,
    warnings: [],
  };
}

/** git keeps no empty folder, so one in an export is a submodule. */
function missingSubmodules(target: Plugin, oldRoot: string): Problem[] {
  const empty: string[] = [];
  walkFiles(oldRoot, { keepLinks: true, onEmptyFolder: (path) => empty.push(path) });
  const fix = 'If the target needs it, check the old version out in a folder and give --against that.';
  return empty.map((path) =>
    problem('AGAINST_SUBMODULE', { file: target.root }, `The old version lacks the submodule ${path}.`, fix),
  );
}

/** Packages and build output have no old version. Without today's, the old arm would fail for want of them. */
async function lendIgnored(target: Plugin, oldRoot: string): Promise<string[]> {
  const lent: string[] = [];
  const ignored = await ignoredPaths(target.root);
  const stores = ignored.filter((path) => ignoresItself(join(target.root, path)));
  for (const path of ignored) {
    const isStore = stores.some((store) => path === store || path.startsWith(`${store}/`));
    if (statOf(join(oldRoot, path)) || (isStore && !NEVER_SEARCHED.has(basename(path)))) continue;
    mkdirSync(dirname(join(oldRoot, path)), { recursive: true });
    const [from, to] = [join(target.root, path), join(oldRoot, path)];
    // Windows lets an ordinary user link to a folder only.
    if (process.platform === 'win32' && isFile(from)) copyFile(from, to);
    else symlinkSync(from, to, 'junction');
    if (!NEVER_SEARCHED.has(basename(path)) && !isPrivateFile(basename(path)) && !isVirtualEnvironment(from))
      lent.push(path);
  }
  return lent;
}

function lentWarning([target, lent]: [Plugin, string[]]): Problem[] {
  if (lent.length === 0) return [];
  const message = `git ignores ${excerpt(lent.join(', '), 160)}, so the old version gets today's.`;
  const fix = 'If that is built from what you edited, build the old version in a folder and give --against that.';
  return [problem('AGAINST_IGNORED', { file: target.root }, message, fix)];
}

/** As a store of ours does, under whatever name. */
function ignoresItself(folder: string): boolean {
  const file = join(folder, '.gitignore');
  return isFile(file) && readFileSync(file, 'utf8').trim() === '*';
}
