import { isAbsolute, join, relative } from 'node:path';
import type { Manifest } from '../model/manifest.ts';
import { type RunOptions, runOptionsSchema } from '../model/options.ts';
import { refuse } from '../model/problem.ts';
import type { RunFolder, Store } from '../store/store.ts';
import { isDirectory, isWithin } from '../system/paths.ts';

/**
 * The run that `--resume` means. With no reference it is the latest that the command made. The runs of several models
 * share a limit, so they are resumed together.
 */
export function findResumable(store: Store, reference: string, command = 'evaluate'): RunFolder {
  const latest = reference === 'latest' && store.runs().find((each) => each.tryManifest()?.workflow === command);
  const run = latest || store.findRun(reference);
  const workflow = run.isGroup() ? 'evaluate' : run.manifest().workflow;
  if (workflow !== command) {
    const message = `This run was made by \`skill-lab ${workflow}\`, not by \`${command}\`.`;
    refuse('RUN_FOREIGN', { file: run.dir }, message, 'Run that command again.');
  }
  return run.whole();
}

/** The options that a run began with. Where its project has moved to the current folder, their paths move with it. */
export function optionsOf(run: RunFolder, cwd: string): RunOptions {
  const { options, origin } = run.manifest();
  if (!origin || !hasMoved(origin, run.store(), cwd)) return options;
  const move = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(move);
    const isOwn = typeof value === 'string' && isAbsolute(value) && isWithin(origin.cwd, value);
    return isOwn ? join(cwd, relative(origin.cwd, value)) : value;
  };
  return runOptionsSchema.parse(Object.fromEntries(Object.entries(options).map(([key, value]) => [key, move(value)])));
}

/** The old folder is gone, or this one is a copy of it, with the store in the same place. */
function hasMoved(origin: NonNullable<Manifest['origin']>, store: Store, cwd: string): boolean {
  return !isDirectory(origin.cwd) || relative(origin.cwd, origin.store) === relative(cwd, store.root);
}
