import { InvalidArgumentError } from '@commander-js/extra-typings';
import { installedPlugin } from '../hosts/claude/installed.ts';
import { staysInside, wholeCase } from '../suite/plugin-eval/layout.ts';
import { currentCaller } from '../system/caller.ts';
import { absolute, statOf } from '../system/paths.ts';

export function evalDir(value: string): string {
  if (!staysInside(value)) throw new InvalidArgumentError('Give a folder below the plugin, without `..`.');
  return value;
}

/** What to evaluate: a path, where either file of a case stands for the case, or else an installed plugin's name. */
export function targetPath(value: string): string {
  return statOf(value) ? wholeCase(absolute(value)) : (installedPlugin(value, currentCaller()) ?? absolute(value));
}
