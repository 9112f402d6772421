import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { currentCaller, homeOf } from '../system/caller.ts';
import { ancestors, isFile, isWithin, realPath } from '../system/paths.ts';
import { MARKETPLACE } from './dependencies.ts';
import { kindOf } from './locate.ts';

export const PROJECT_FILE = 'skill-lab.yaml';

/**
 * The root of the project that holds a folder: the nearest folder with a `skill-lab.yaml` or a repository. Without
 * either it is the first that there is of: the marketplace, the plugin or the folder with `.claude`, the skill, itself.
 */
export function projectRoot(folder: string = currentCaller().cwd): string {
  const start = realPath(folder);
  // A home is no project, though it has a `.claude` folder and may be a repository of dotfiles.
  const home = realPath(homeOf());
  const folders = ancestors(start).filter((each) => !isWithin(each, home) && each !== dirname(each));
  return (
    folders.find((each) => isFile(join(each, PROJECT_FILE)) || existsSync(join(each, '.git'))) ??
    folders.find((each) => isFile(join(each, MARKETPLACE))) ??
    folders.find((each) => kindOf(each) === 'plugin' || kindOf(join(each, '.claude'))) ??
    folders.find((each) => kindOf(each) === 'skill') ??
    start
  );
}
