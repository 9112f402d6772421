import type { Plugin } from '../model/plugin.ts';
import { problem, refuse } from '../model/problem.ts';
import { Scratch } from '../workspace/scratch.ts';
import type { Suites } from '../suite/load.ts';
import { isDirectory, isWithin } from '../system/paths.ts';
import { Targets } from '../target/locate.ts';
import { type OldSource, oldSource } from './old-source.ts';
import { type Preparation, type Prepared, prepare } from './plan.ts';

/** Gives `work` temporary folders that last until it ends. Nothing is made unless it asks. */
export async function withFolders<T>(work: (newFolder: () => string) => Promise<T>): Promise<T> {
  let scratch: Scratch | undefined;
  try {
    return await work(() => {
      scratch ??= new Scratch();
      return scratch.newFolder();
    });
  } finally {
    scratch?.remove();
  }
}

/** Prepares a run that has the `old` arm if `--against` asks for it. `newFolder` must outlast the run. */
export async function prepareAgainst(
  suites: Suites,
  preparation: Preparation,
  newFolder: () => string,
): Promise<Prepared> {
  const { options } = preparation;
  const targets = [...new Set(suites.cases.flatMap(({ target }) => target ?? []))];
  if (options.against === undefined || targets.length === 0) return prepare(suites, preparation);

  const source = await oldSource(options.against, options.againstCommit, targets, newFolder);
  const olds = new Map(targets.map((target) => [target, findOld(target, source, targets.length === 1)]));
  const added = targets.filter((target) => !olds.get(target));
  if (added.length === targets.length) {
    refuse(
      'AGAINST_INVALID',
      null,
      `${options.against} holds no version of ${added.map(({ name }) => name).join(' or ')}.`,
      'If it has moved, give --against the folder of its old version. If it is new, leave the flag out.',
    );
  }
  // The old version's suites hold rubrics too, so trials are kept from them.
  const apart = !targets.some(({ root }) => isWithin(source.folder, root));
  const prepared = await prepare(
    { ...suites, paths: [...suites.paths, ...(apart ? [source.folder] : [])] },
    { ...preparation, options: { ...options, ...source.pinned }, oldVersionOf: (target) => olds.get(target) },
  );
  const news = added.map(({ name, root }) =>
    problem(
      'AGAINST_NEW',
      { file: root },
      `${options.against} holds no version of ${name}, so its cases must reach their thresholds instead.`,
      '',
    ),
  );
  return { ...prepared, warnings: [...prepared.warnings, ...source.warnings, ...news] };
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
  return old && namedAs(target, old);
}

/** What has no manifest is named after its folder, and a copy such as `greet-v1` is still `greet`. */
function namedAs(target: Plugin, old: Plugin): Plugin {
  if (typeof old.manifest.name === 'string') return old;
  const name = target.skills[0]?.name ?? target.name;
  const skills = old.kind === 'skill' ? old.skills.map((skill) => ({ ...skill, name })) : old.skills;
  return { ...old, name: target.name, skills };
}
