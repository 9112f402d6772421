import { isHookTest, isProbe } from '../model/actions.ts';
import { type StartUp, startUpSchema } from '../model/dependencies.ts';
import {
  mocksAskModel,
  type PlannedArm,
  type PlannedCase,
  pluginsOf,
  usesJudge,
  usesModel,
} from '../model/experiment.ts';
import type { LastSeen } from '../model/last-seen.ts';
import { findSkill } from '../model/plugin.ts';
import { isChangeOf, type RerunReason } from '../model/rerun-reason.ts';
import { cached } from '../system/cached.ts';
import { hashValue } from '../system/hash.ts';
import { ownVersion } from '../system/install.ts';
import { relativePath } from '../system/paths.ts';
import { recorderHere } from '../workspace/reads.ts';
import { changedPaths } from '../workspace/stage.ts';
import { stagedDifference } from '../workspace/staged-workspace.ts';
import { type KeyParts, keyChange, keyParts } from './key-parts.ts';
import type { Lookup } from './lookup.ts';
import { findReusable, ranAs, type StoredTrials } from './reuse.ts';
import type { Observed } from './status.ts';
import { type HostAndModel, ownIdOf, trialKey } from './trial-key.ts';
import { otherVersions } from './updates.ts';

/** An arm with its place in the pool, and what was there when it was looked up. */
export interface KeyedArm {
  arm: PlannedArm;
  /** The hash under which its trials are stored. */
  key: string;
  /** Worked out on demand: a dry run seldom needs them, and they cost ten hashes. */
  parts(): KeyParts;
  stored: StoredTrials;
  /** Looks again, for this many trials. Another arm may have made some that serve this one too. */
  lookUp(runs: number): StoredTrials;
  /** How the host starts with its target. Null where there is no target or no preflight. */
  startUp(): Promise<StartUp | null>;
  /** Null where nothing is to be remembered of it, as in a rehearsal and for a hook test. */
  lastSeenKey: string | null;
  lastSeen: LastSeen | null;
}

export interface KeyedCase {
  planned: PlannedCase;
  /** Full ids; null where the case uses none. */
  model: string | null;
  judgeModel: string | null;
  /** None where the plan blocks the case. */
  arms: KeyedArm[];
  /** The same case under another version of the host, where the store has all of its trials and today's lacks some. */
  older?: { testCase: KeyedCase; version: string; allowed: boolean };
}

/** Gives the host's version and a model's full id. A run asks the host, and a dry run goes by files and earlier runs. */
export type Identify = (model: string) => Promise<{ version: string | null; model: string }>;

/** Pins a case's models, and so finds its stored trials. */
export async function keyCase(planned: PlannedCase, identify: Identify, lookup: Lookup): Promise<KeyedCase> {
  if (planned.blocked) return { planned, model: null, judgeModel: null, arms: [] };
  const { settings } = planned;
  const [trials, judge] = await Promise.all([
    usesModel(planned) ? identify(settings.model) : null,
    usesJudge(planned) ? identify(settings.judgeModel) : null,
  ]);
  const [model, judgeModel, version] = [trials?.model ?? null, judge?.model ?? null, trials?.version ?? null];
  const hostAndModel = {
    host: lookup.host.id,
    version,
    endpoint: trials && lookup.account.endpoint,
    model,
    mockModel: mocksAskModel(planned) ? judgeModel : null,
  };
  const keyOn = armKeyer(planned, hostAndModel, lookup);
  const arms: KeyedArm[] = [];
  for (const arm of planned.arms) arms.push(withHistory(await keyOn(arm, version), planned, lookup));
  const today = { planned, model, judgeModel, arms };
  if (!version || arms.every((keyed) => isWhole(keyed, planned))) return today;
  let nearest: KeyedArm | undefined;
  for (const other of otherVersions(version, lookup.updates)) {
    const older: KeyedArm[] = [];
    for (const arm of planned.arms)
      if (older.every((keyed) => isWhole(keyed, planned))) older.push(await keyOn(arm, other.version));
    if (older.every((keyed) => isWhole(keyed, planned)))
      return { ...today, older: { ...other, testCase: { ...today, arms: older } } };
    if (other.allowed && older[0]?.stored.lost.size) nearest ??= older[0];
  }
  // Where the update was allowed for, it is not the update that cost the first arm its trials.
  const lost = arms[0]?.stored.lost;
  for (const [repeat, reason] of nearest?.stored.lost ?? [])
    if (isChangeOf('version', lost?.get(repeat))) lost?.set(repeat, reason);
  return today;
}

function isWhole({ stored }: KeyedArm, { settings }: PlannedCase): boolean {
  return stored.ids.size + stored.unverified.size === settings.runs;
}

/** Gives a function that keys an arm under a version of the host. A real run looks at whatever its stored trials need. */
function armKeyer(planned: PlannedCase, today: HostAndModel, lookup: Lookup) {
  const { observe, pool } = lookup;
  let workspace: Observed['workspace'];
  return async (arm: PlannedArm, version: string | null): Promise<KeyedArm> => {
    const fields = trialKey(planned, arm, { ...today, version }, lookup);
    const key = hashValue(fields);
    const observed: Observed = { workspace };
    const subject = { planned, arm, observed, isSameRelease: version === today.version };
    const lookUp = (runs: number): StoredTrials => findReusable(key, subject, lookup, runs);
    const recall = (): StartUp | undefined => pool.getMemo(startUpKey(arm, today, lookup), startUpSchema) ?? undefined;
    const startUp = async (): Promise<StartUp | null> => {
      if (!arm.plugin || !today.model) return null;
      observed.startUp ??= recall();
      if (observed.startUp === undefined && observe) {
        observed.startUp = await observe.startUp(startUpKey(arm, today, lookup), planned, arm, today.model);
        if (observed.startUp?.opens) pool.putMemo(startUpKey(arm, today, lookup), observed.startUp);
      }
      return observed.startUp ?? null;
    };
    let stored = lookUp(planned.settings.runs);
    const { needs } = stored;
    // Another version may share trials that are yet to be made.
    const mayWait = observe && arm.plugin !== planned.arms[0]?.plugin && stored.ids.size < planned.settings.runs;
    if (needs.has('startUp') || mayWait) await startUp();
    if (needs.has('workspace') && observe && workspace === undefined) {
      const staged = await observe.workspace(planned);
      observed.workspace = workspace = staged && { staged, varies: false };
      const differs = [...lookUp(planned.settings.runs).lost.values()].some(({ kind }) => kind === 'workspace-changed');
      const again = differs && (await observe.workspace(planned));
      if (workspace && again) workspace.varies = stagedDifference(workspace.staged, again) !== undefined;
    }
    if (needs.size > 0) stored = lookUp(planned.settings.runs);
    return { arm, key, parts: () => keyParts(fields), stored, lookUp, startUp, lastSeenKey: null, lastSeen: null };
  };
}

const withoutBodies = new WeakMap<object, string>();

/** All that a preflight is given. It has no body of the target's, so an edit to one needs no new preflight. */
function startUpKey(arm: PlannedArm, { host, version, model }: HostAndModel, { snapshotOf }: Lookup): string {
  const plugins = pluginsOf(arm).map((plugin) => {
    const { id, snapshot } = snapshotOf(plugin);
    if (plugin !== arm.plugin) return id;
    const fronts = () => Object.entries(snapshot).map(([path, file]) => [path, file.front ?? file.hash]);
    return [plugin.name, plugin.kind, cached(withoutBodies, snapshot, () => hashValue(fronts()))];
  });
  return hashValue(['start-up', ownVersion(), host, version, model, recorderHere(), plugins]);
}

/** Adds what the store remembers of an arm: its costs, and the trials that it had under another key. */
function withHistory(keyed: KeyedArm, planned: PlannedCase, lookup: Lookup): KeyedArm {
  if (!usesModel(planned) || lookup.scripted) return keyed;
  const { pool } = lookup;
  const { arm, key, parts, stored } = keyed;
  const isApart = arm.plugin && (arm.plugin.lacks || arm.others.length !== planned.arms[0]?.others.length);
  const lastSeenKey = hashValue([
    planned.case.target?.name,
    ownIdOf(planned.case),
    !arm.plugin,
    ...(isApart ? [arm.name] : []),
  ]);
  const lastSeen = pool.getLastSeen(lastSeenKey);
  // The trials of a namespace repeat no earlier ones, and no later ones repeat them.
  if (planned.cacheNamespace !== undefined) return { ...keyed, lastSeen };
  const lacksAll = stored.ids.size + stored.unverified.size === 0 && lookup.reuse !== 'fresh';
  if (!lacksAll || !lastSeen || key === lastSeen.slot) return { ...keyed, lastSeenKey, lastSeen };
  const reason = keyChange(lastSeen.traits, parts());
  const moved = pool
    .trialIdsIn(lastSeen.slot)
    .flatMap((id) => pool.getTrial(id) ?? [])
    .filter((trial) => !trial.failure && trial.repeat < planned.settings.runs && ranAs(arm, trial, lookup))
    .map(({ repeat }): [number, RerunReason] => [repeat, reason]);
  return { ...keyed, lastSeenKey, lastSeen, stored: { ...stored, lost: new Map([...moved, ...stored.lost]) } };
}

/**
 * Whether another version should wait for the first arm, whose trials will serve for both unless they meet an edit.
 * It is a forecast, and decides no reuse.
 */
export function mayShare({ planned, arms: [first] }: KeyedCase, other: KeyedArm, lookup: Lookup): boolean {
  const [now, old] = [first?.arm.plugin, other.arm.plugin];
  if (!now || !old || first === other || first?.key !== other.key) return false;
  const { action, subject } = planned.case;
  const quiet = planned.selection.some(({ expect }) => expect === 'quiet');
  const expected = [
    ...planned.selection.flatMap(({ expect, skills }) => (expect === 'fire' ? skills : [])),
    ...(subject.kind === 'skill' && !quiet ? [subject.name] : []),
  ].flatMap((name) => (!isProbe(action.kind) && findSkill(now, name)) || []);
  const met = [...expected, ...now.hooks.filter(({ file }) => !file.endsWith('plugin.json'))];
  const [before, after] = [lookup.snapshotOf(old).snapshot, lookup.snapshotOf(now).snapshot];
  const isMet = (path: string): boolean =>
    met.some(({ file }) => relativePath(now.root, file) === path) &&
    (!before[path]?.head || before[path].body !== after[path]?.body);
  return !changedPaths(before, after).some(
    (path) => isHookTest(action.kind) || before[path]?.head !== after[path]?.head || isMet(path),
  );
}
