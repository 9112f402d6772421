import { join } from 'node:path';
import type { Experiment } from '../model/experiment.ts';
import { pluginsOf } from '../model/experiment.ts';
import { repositoryRoot } from '../system/git.ts';
import { isWithin, outermost, realPath, statOf } from '../system/paths.ts';
import type { Env } from '../system/process.ts';
import { homeOf } from '../workspace/environment.ts';
import { temporaryRoot } from '../workspace/scratch.ts';

/** The sandbox looks for such files in the trial's home, which is not the one that has them. */
const USER_SECRETS = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.docker/config.json',
  '.config/gcloud',
  '.config/gh',
  '.netrc',
  '.npmrc',
  '.pypirc',
  '.git-credentials',
];

/** Wherever a rubric, an original or a credential could be read: these paths, the plugins, and their git history. */
export function hiddenPaths({ cases }: Experiment, suitePaths: string[], others: string[], callerEnv: Env): string[] {
  const roots = new Set(cases.flatMap(({ arms }) => arms.flatMap(pluginsOf)).map(({ root }) => root));
  const own = outermost([...roots, ...suitePaths]);
  const histories = own.flatMap((path) => repositoryRoot(path) ?? []).map((root) => join(root, '.git'));
  const home = homeOf(callerEnv);
  const all = [...own, ...histories, ...USER_SECRETS.map((path) => join(home, path)), ...others].map(realPath);
  const needed = [realPath(home), temporaryRoot()];
  return outermost(all.filter((path) => statOf(path) && !needed.some((each) => isWithin(path, each))));
}
