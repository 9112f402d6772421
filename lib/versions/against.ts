import type { Case } from '../model/case.ts';
import type { RunOptions } from '../model/options.ts';
import type { Plugin } from '../model/plugin.ts';
import { problem, refuse } from '../model/problem.ts';
import { repositoryRoot } from '../system/git.ts';
import { isDirectory, isWithin } from '../system/paths.ts';
import { boundsOf } from '../target/bounds.ts';
import { Targets } from '../target/locate.ts';
import { usualBase } from './branches.ts';
import { type OldSource, oldSource } from './old-source.ts';

export interface OldVersions extends Pick<OldSource, 'pinned' | 'builds' | 'isOtherBranch' | 'warnings'> {
  byTarget: Map<Plugin, Plugin>;
  /** Their suites hold rubrics too, so trials are kept from them. */
  suitePaths: string[];
}

/** Finds the targets' versions that `--against` names or `--changed` implies; null with neither. `newFolder` must outlast the run. */
export async function oldVersions(
  cases: Case[],
  options: RunOptions,
  newFolder: () => string,
): Promise<OldVersions | null> {
  const targets = [...new Set(cases.flatMap(({ target }) => target ?? []))];
  if ((options.against === undefined && !options.changed) || targets.length === 0) return null;

  const against = options.against ?? (await usualBase(targets.flatMap(({ root }) => repositoryRoot(root) ?? [])[0]));
  const source = await oldSource(against, options.againstCommit, targets, newFolder);
  const byTarget = new Map<Plugin, Plugin>();
  for (const target of targets) {
    const old = findOld(target, source, targets.length === 1);
    if (old) byTarget.set(target, old);
  }
  const added = targets.filter((target) => !byTarget.has(target));
  if (added.length === targets.length && !options.changed) {
    refuse(
      'AGAINST_INVALID',
      null,
      `${against} holds no version of ${added.map(({ name }) => name).join(' or ')}.`,
      'If it has moved, give --against the folder of its old version. If it is new, leave the flag out.',
    );
  }
  const apart = !targets.some(({ root }) => isWithin(source.folder, root));
  const news = added.map(({ name, root }) =>
    problem(
      'AGAINST_NEW',
      { file: root },
      `${against} holds no version of ${name}, so its cases must reach their thresholds instead.`,
      '',
    ),
  );
  return {
    byTarget,
    pinned: source.pinned,
    builds: source.builds,
    isOtherBranch: source.isOtherBranch,
    suitePaths: apart ? [source.folder] : [],
    warnings: [...source.warnings, ...news],
  };
}

function findOld(target: Plugin, source: OldSource, isOnlyTarget: boolean): Plugin | undefined {
  const reader = new Targets();
  const found = source
    .placesOf(target)
    .filter(isDirectory)
    .flatMap((place) => reader.at(place) ?? [])
    .filter(({ kind }) => (kind === 'skill') === (target.kind === 'skill'));
  // A renamed target is known by its place, or by being the only one.
  const isPlaced = isOnlyTarget || source.pinned.againstCommit !== undefined;
  const old = found.find(({ name }) => name === target.name) ?? (isPlaced ? found[0] : undefined);
  return old && { ...namedAs(target, old), mayLinkTo: [source.folder, ...boundsOf(target)] };
}

/** What has no manifest is named after its folder, and a copy such as `greet-v1` is still `greet`. */
function namedAs(target: Plugin, old: Plugin): Plugin {
  if (typeof old.manifest.name === 'string') return old;
  const name = target.skills[0]?.name ?? target.name;
  const skills = old.kind === 'skill' ? old.skills.map((skill) => ({ ...skill, name })) : old.skills;
  return { ...old, name: target.name, skills };
}
