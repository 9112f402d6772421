// What the edits to a target mean for stored trials. Those of one version stand or fall together, since keeping only
// the ones that missed an edit would bias the arm's rate.

import { type Isolation, mocksAskModel, type PlannedArm, type PlannedCase, pluginsOf } from '../model/experiment.ts';
import type { Plugin } from '../model/plugin.ts';
import { toolName } from '../model/tools.ts';
import type { Trial } from '../model/trial.ts';
import type { Pool } from '../store/pool.ts';
import { plural } from '../system/text.ts';
import { changedPaths, type Staged } from '../workspace/stage.ts';
import { leavesDoubt, reachedChange, reachOf } from './dependencies.ts';

export const DAMAGED = 'a stored file is damaged';
/** Installed packages are not stored, so a replay cannot have them as they were before one of these changed. */
const PACKAGES =
  /(^|\/)((node_modules|\.venv)\/.*|package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|[^/]*\.lockb?|requirements[^/]*\.txt|pyproject\.toml)$/;
const WEB_TOOLS = ['WebFetch', 'WebSearch'];

export type Standing =
  | { is: 'standing' }
  /** They stand if the replays of these agree. */
  | { is: 'unchecked'; replays: string[] }
  /** `reached` is an edit to what the case depends on. `doubted` is any other that could not be shown to be harmless. */
  | { is: 'reached' | 'doubted'; reason: string };

export interface EditLookup {
  pool: Pool;
  isolation: Isolation;
  snapshotOf(plugin: Plugin): Pick<Staged, 'id' | 'snapshot'>;
}

/** Whether an arm's trials can be acted out again for free, with no effect beyond their workspaces. */
export function isReplayable(planned: PlannedCase, arm: PlannedArm, isolation: Isolation): boolean {
  const { action } = planned.case;
  if (action.kind === 'hook-call' || mocksAskModel(planned)) return false;
  const isStarted = (plugin: string, server: string): boolean =>
    action.realServers && !action.mocks.some(({ shadows }) => shadows === `plugin:${plugin}:${server}`);
  const hasServer = pluginsOf(arm).some((plugin) =>
    plugin.servers.some(({ kind, name }) => kind !== 'mcp' || isStarted(plugin.name, name)),
  );
  const hasNetwork =
    isolation.allowDomains.length > 0 || planned.grants.rules.some((rule) => WEB_TOOLS.includes(toolName(rule)));
  return isolation.sandbox && isolation.projectDir === undefined && !hasNetwork && !hasServer;
}

/** Says of each of an arm's stored trials how it stands with the version of the target that the arm loads. */
export function standings(
  planned: PlannedCase,
  arm: PlannedArm,
  trials: Trial[],
  { pool, isolation, snapshotOf }: EditLookup,
): (trial: Trial) => Standing {
  if (!arm.plugin) return () => ({ is: 'standing' });
  const now = snapshotOf(arm.plugin);
  const reach = reachOf(planned, arm.plugin, trials);
  const standingOf = (id: string | null): Standing => {
    const before = id ? pool.getSnapshot(id) : null;
    if (!before) return { is: 'reached', reason: DAMAGED };
    const reached = reachedChange(before, now.snapshot, reach);
    if (reached) return { is: 'reached', reason: `${reached} changed` };
    const changed = changedPaths(before, now.snapshot);
    const doubtful = trials.filter((trial) => trial.snapshot === id && isOwnWork(trial) && leavesDoubt(trial, arm));
    if (changed.length === 0 || doubtful.length === 0) return { is: 'standing' };
    const edit = `${changed[0]}${changed.length > 1 ? ` and ${plural(changed.length - 1, 'other file')}` : ''} changed`;
    const canReplay =
      isReplayable(planned, arm, isolation) &&
      doubtful.every(({ replay, failure }) => replay && !failure) &&
      changed.every((path) => !PACKAGES.test(path) && (!before[path] || pool.holds(before[path].hash)));
    if (!canReplay) return { is: 'doubted', reason: `${edit}, and no replay can show that it went unread` };
    const replays = doubtful.map((trial) => ({ id: trial.id, result: pool.getReplay(trial.id, now.id) }));
    if (replays.some(({ result }) => result?.stands === false))
      return { is: 'doubted', reason: `${edit}, and a replay went differently` };
    const open = replays.flatMap((each) => (each.result ? [] : each.id));
    return open.length > 0 ? { is: 'unchecked', replays: open } : { is: 'standing' };
  };
  const known = new Map<string | null, Standing>([[now.id, { is: 'standing' }]]);
  return ({ snapshot }) => {
    const standing = known.get(snapshot) ?? standingOf(snapshot);
    known.set(snapshot, standing);
    return standing;
  };
}

/** An outage or a stop cuts a trial off whatever it has read, so leaving such a trial out favours no other. */
function isOwnWork({ failure }: Trial): boolean {
  return !failure || failure.kind === 'timeout' || failure.kind === 'crash';
}
