import { homedir } from 'node:os';
import { join } from 'node:path';
import { configDirOf } from '../hosts/claude/credentials.ts';
import type { Claude } from '../hosts/claude/environment.ts';
import type { Plugin } from '../model/plugin.ts';
import type { RunContext } from '../engine/lab.ts';
import type { Scratch } from '../workspace/scratch.ts';
import { type Staged, stage } from '../workspace/stage.ts';
import type { Store } from '../store/store.ts';
import { repositoryRoot } from '../system/git.ts';
import { isWithin, outermost, realPath, statOf } from '../system/paths.ts';
import { outputPaths } from '../compat/outputs/plugin-eval.ts';
import type { Prepared } from '../commands/plan.ts';
import { readVariables, redactorsFor } from './variables.ts';

/** The sandbox looks for such files in the trial's home, which is not the one that has them. */
const USER_SECRETS = [
  '.claude.json',
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.docker/config.json',
  '.config/gcloud',
  '.config/gh',
  '.config/anthropic',
  '.netrc',
  '.npmrc',
  '.pypirc',
  '.git-credentials',
];

export interface Surroundings {
  runId: string;
  claude: Claude | null;
  store: Store;
  scratch: Scratch;
  pluginCache: string | null;
  signal: AbortSignal;
}

export function makeRunContext(prepared: Prepared, { store, ...surroundings }: Surroundings): RunContext {
  const { options } = prepared;
  const { claude, scratch } = surroundings;
  const variables = readVariables(options.env);
  const { redactor, credentialRedactor } = redactorsFor(variables, claude?.credentials);
  const suitePaths = outermost([...prepared.suitePaths, ...outputPaths(prepared.options), store.root]);
  const staged = new Map<Plugin, Staged>();
  const stagedOf = (plugin: Plugin): Staged => {
    const copy =
      staged.get(plugin) ??
      stage(plugin, { newFolder: scratch.newFolder, pool: store.pool, redactor, hidden: suitePaths });
    staged.set(plugin, copy);
    return copy;
  };
  return {
    ...surroundings,
    options,
    pool: store.pool,
    env: variables.env,
    redactor,
    credentialRedactor,
    suitePaths,
    hidden: hiddenFromBash(prepared, suitePaths, scratch),
    stagedOf,
  };
}

/** Wherever a rubric or an original could be read: the paths given, the plugins, their git history, and installed copies. */
function hiddenFromBash({ plan, options }: Prepared, suitePaths: string[], scratch: Scratch): string[] {
  const roots = new Set(
    plan.flatMap(({ arms }) => arms.flatMap((arm) => [arm.plugin ?? [], arm.others].flat())).map(({ root }) => root),
  );
  const own = outermost([...roots, ...suitePaths]);
  const histories = own.flatMap((path) => repositoryRoot(path) ?? []).map((root) => join(root, '.git'));
  const userFiles = [configDirOf(process.env), ...USER_SECRETS.map((path) => join(homedir(), path))];
  const tooWide = (path: string): boolean => isWithin(path, realPath(homedir())) || isWithin(path, scratch.root);
  return outermost(
    [...own, ...histories, ...userFiles, ...options.paths]
      .map(realPath)
      .filter((path) => statOf(path) && !tooWide(path)),
  );
}
