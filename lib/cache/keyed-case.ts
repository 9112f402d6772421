import { mocksAskModel, type PlannedArm, type PlannedCase, usesJudge, usesModel } from '../model/experiment.ts';
import type { LastSeen } from '../model/last-seen.ts';
import { hashValue } from '../system/hash.ts';
import { isOpaque, reachedChange, reachOf } from './dependencies.ts';
import { changeBetween, isHostUpdate, type KeyParts, keyParts } from './key-parts.ts';
import { findReusable, type Lookup, ranAs, type StoredTrials } from './reuse.ts';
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

/** Pins a case's models, and so finds its stored trials. It writes nothing. */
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
    endpoint: trials && lookup.endpoint,
    model,
    mockModel: mocksAskModel(planned) ? judgeModel : null,
  };
  const arms = planned.arms.map((arm) => withHistory(keyArm(planned, arm, hostAndModel, lookup), planned, lookup));
  const today = { planned, model, judgeModel, arms };
  if (!version || arms.every((keyed) => isWhole(keyed, planned))) return today;
  const tried = otherVersions(version, lookup.updates).map((other) => ({
    ...other,
    arms: upToFirstGap(planned, (arm) => keyArm(planned, arm, { ...hostAndModel, version: other.version }, lookup)),
  }));
  const whole = tried.find((each) => each.arms.every((keyed) => isWhole(keyed, planned)));
  if (whole) {
    const { arms: older, ...which } = whole;
    return { ...today, older: { ...which, testCase: { ...today, arms: older } } };
  }
  // Where the update was allowed for, it is not the update that cost the first arm its trials.
  const nearest = tried.find(({ allowed, arms: [first] }) => allowed && first?.stored.lost.size)?.arms[0];
  const lost = arms[0]?.stored.lost;
  for (const [repeat, reason] of nearest?.stored.lost ?? [])
    if (isHostUpdate(lost?.get(repeat) ?? '')) lost?.set(repeat, reason);
  return today;
}

/** Keys a case's arms in turn, and stops at one that lacks a trial. */
function upToFirstGap(planned: PlannedCase, key: (arm: PlannedArm) => KeyedArm): KeyedArm[] {
  const arms: KeyedArm[] = [];
  for (const arm of planned.arms) if (arms.every((keyed) => isWhole(keyed, planned))) arms.push(key(arm));
  return arms;
}

function isWhole({ stored }: KeyedArm, { settings }: PlannedCase): boolean {
  return stored.ids.size + stored.unchecked.size === settings.runs;
}

function keyArm(planned: PlannedCase, arm: PlannedArm, hostAndModel: HostAndModel, lookup: Lookup): KeyedArm {
  const fields = trialKey(planned, arm, hostAndModel, lookup.isolation, (plugin) => lookup.snapshotOf(plugin).id);
  const key = hashValue(fields);
  const lookUp = (runs: number): StoredTrials => findReusable(key, planned, arm, lookup, runs);
  const stored = lookUp(planned.settings.runs);
  return { arm, key, parts: () => keyParts(fields), stored, lookUp, lastSeenKey: null, lastSeen: null };
}

/** Adds what the store remembers of an arm: its costs, and the trials that it had under another key. */
function withHistory(keyed: KeyedArm, planned: PlannedCase, lookup: Lookup): KeyedArm {
  if (!usesModel(planned) || lookup.scripted) return keyed;
  const { pool } = lookup;
  const { arm, key, parts, stored } = keyed;
  const isApart = arm.plugin !== null && arm.others.length !== planned.arms[0]?.others.length;
  const lastSeenKey = hashValue([
    planned.case.target?.name,
    ownIdOf(planned.case),
    !arm.plugin,
    ...(isApart ? [arm.name] : []),
  ]);
  const lastSeen = pool.getLastSeen(lastSeenKey);
  // The trials of a namespace repeat no earlier ones, and no later ones repeat them.
  if (planned.cacheNamespace !== undefined) return { ...keyed, lastSeen };
  const lacksAll = stored.ids.size + stored.unchecked.size === 0 && lookup.reuse !== 'fresh';
  if (!lacksAll || !lastSeen || key === lastSeen.slot) return { ...keyed, lastSeenKey, lastSeen };
  const reason = changeBetween(lastSeen.traits, parts());
  const moved = pool
    .trialIdsIn(lastSeen.slot)
    .flatMap((id) => pool.getTrial(id) ?? [])
    .filter((trial) => !trial.failure && trial.repeat < planned.settings.runs && ranAs(arm, trial, lookup))
    .map(({ repeat }): [number, string] => [repeat, reason]);
  return { ...keyed, lastSeenKey, lastSeen, stored: { ...stored, lost: new Map([...moved, ...stored.lost]) } };
}

/** Whether another version should wait for the first arm, whose trials will serve for both unless they meet an edit. */
export function mayShare({ planned, arms: [first] }: KeyedCase, other: KeyedArm, lookup: Lookup): boolean {
  const [now, old] = [first?.arm.plugin, other.arm.plugin];
  if (!now || !old || first === other || first?.key !== other.key) return false;
  const reach = isOpaque(other.arm) ? ['.'] : reachOf(planned, now, []);
  return reachedChange(lookup.snapshotOf(old).snapshot, lookup.snapshotOf(now).snapshot, reach) === undefined;
}
