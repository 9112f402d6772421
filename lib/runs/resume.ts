import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import type { Manifest } from '../model/manifest.ts';
import type { GroupRecord } from '../model/model-group.ts';
import { groupOptions } from '../model/model-name.ts';
import { keyOf, type OptionName, type Options } from '../model/option-table.ts';
import { type RunOptions, runOptionsSchema } from '../model/options.ts';
import { problem, refuse, UserError } from '../model/problem.ts';
import {
  addedTo,
  changed,
  fromRunOptions,
  isSame,
  mapPaths,
  optionsWhere,
  type Request,
  toRunOptions,
} from '../model/request.ts';
import type { SearchSettings } from '../model/search.ts';
import { printRequest } from '../report/commands.ts';
import { DEFAULT_STORE, defaultStore, type RunFolder, type Store } from '../store/store.ts';
import { currentCaller } from '../system/caller.ts';
import { displayPath, isDirectory, isWithin } from '../system/paths.ts';
import { storeOption } from './request.ts';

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

interface Resuming {
  /** Nothing is left to measure, so a grant would change nothing. */
  isFinished?: boolean;
  group?: GroupRecord;
  search?: { settings: SearchSettings; suites: OptionName };
}

/**
 * The options that a run began with, and the limits and grants that flags now give. Any other flag that differs would
 * make it another run, and is refused with the command for that run.
 */
export function resumedOptions(run: RunFolder, request: Request, { isFinished, group, search }: Resuming): RunOptions {
  const stored = optionsOf(run, currentCaller().cwd);
  const own = fromRunOptions(request.command, { ...stored, ...search?.settings });
  const began = changed(own, {
    ...(group && groupOptions(group, own)),
    ...(search && { paths: [search.settings.file], [search.suites]: stored.paths }),
  });
  const typed = optionsWhere(
    request.options,
    ({ shapes }, name) => shapes !== 'call' && !request.project_file?.used.includes(name),
  );
  const grants = addedTo(
    began,
    optionsWhere(typed, ({ grant }) => grant),
  );
  const limits = optionsWhere(typed, ({ shapes }) => shapes === 'limit' || shapes === 'place');
  const { paths = began.options.paths } = request.options;
  const wanted = changed(began, { ...typed, ...grants, paths });

  // Both are put in one form, since `--model codex:a` and `--host codex --model a` say the same.
  const [before, now] = [began, wanted].map(({ options }): Options => {
    const usual = fromRunOptions('', toRunOptions({ command: '', options })).options;
    return { ...optionsWhere(options, ({ commands }) => !commands.includes('evaluate')), ...usual };
  }) as [Options, Options];
  // A secret is stored by its name alone, so its value is given again.
  const isSecret = (name: string): boolean => name === 'env' || name === 'pluginOption';
  const bare = (name: OptionName): unknown =>
    isSecret(name)
      ? (now[name] as string[])?.map(
          (each) => (before[name] as string[])?.find((old) => each.startsWith(`${old}=`)) ?? each,
        )
      : now[name];
  const refused = [
    ...(isSame(before.paths, now.paths) ? [] : ['the path']),
    ...(Object.keys(typed) as OptionName[])
      .filter((name) => !(name in limits) && (isFinished || !(name in grants)) && !isSame(before[name], bare(name)))
      .map((name) => `--${typed[name] === false ? 'no-' : ''}${keyOf(name)}`),
  ];
  if (refused.length > 0) {
    const show = (path: string): string => displayPath(path);
    const kept = optionsWhere(wanted.options, ({ once }, name) => !once || name in typed || name === 'shard');
    const options = { ...mapPaths(kept, show), paths: paths?.map(show), store: storeOption(run.store().root) };
    const message = `${run.id} ${isFinished ? 'has finished' : 'began with other options'}, so --resume cannot change ${refused.join(' or ')}.`;
    const fix = 'Start a new run, which reuses the trials that still apply.';
    throw new UserError({
      ...problem('RESUME_CHANGED', null, message, fix),
      command: printRequest({ ...wanted, options }),
    });
  }
  return { ...toRunOptions(changed(own, { ...limits, ...grants })), againstCommit: stored.againstCommit };
}

/** The options that a run began with. Where its project has moved to the current folder, their paths move with it. */
function optionsOf(run: RunFolder, cwd: string): RunOptions {
  const { options, origin } = run.manifest();
  if (!origin) return options;
  const [from, to] = movedFolder(origin, run.store(), cwd);
  const move = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(move);
    const isOwn = typeof value === 'string' && isAbsolute(value) && isWithin(from, value);
    return isOwn ? join(to, relative(from, value)) : value;
  };
  return runOptionsSchema.parse(Object.fromEntries(Object.entries(options).map(([key, value]) => [key, move(value)])));
}

/** Where the run's folder was, and where it is. A project's own store moves with it, whichever folder this is. */
function movedFolder(origin: NonNullable<Manifest['origin']>, store: Store, cwd: string): [string, string] {
  const wasOwn = basename(origin.store) === DEFAULT_STORE && isWithin(dirname(origin.store), origin.cwd);
  if (wasOwn && store.root === defaultStore(cwd)) return [dirname(origin.store), dirname(store.root)];
  // The old folder is gone, or this one is a copy of it, with the store in the same place.
  const hasMoved = !isDirectory(origin.cwd) || relative(origin.cwd, origin.store) === relative(cwd, store.root);
  return [origin.cwd, hasMoved ? cwd : origin.cwd];
}
