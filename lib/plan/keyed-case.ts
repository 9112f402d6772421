import { idPrefix } from '../model/case.ts';
import type { PlannedArm, PlannedCase } from '../model/experiment.ts';
import { mocksAskModel, usesJudge, usesModel } from '../model/experiment.ts';
import type { LastSeen } from '../model/last-seen.ts';
import { hashValue } from '../system/hash.ts';
import type { KeyParts } from './key-parts.ts';
import { changeBetween, keyParts } from './key-parts.ts';
import { reachedChange, reachOf } from './reach.ts';
import type { Lookup, StoredTrials } from './reuse.ts';
import { findReusable } from './reuse.ts';
import { trialKey } from './trial-key.ts';
/** An arm with its place in the pool, and what was there when it was looked up. */
export interface KeyedArm {
  arm: PlannedArm;
  /** The hash under which its trials are stored, then any under which an earlier release may have stored them. */
  keys: string[];
  parts: KeyParts;
  stored: StoredTrials;
  /** Null where nothing is remembered of it: in a rehearsal, and for a hook test. */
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
}

/** Gives the host's version and a model's full id. A run asks the host, and a dry run goes by earlier runs. */
export type Identify = (model: string) => Promise<{ version: string | null; model: string }>;

/** Pins a case's models, and so finds its stored trials. It writes nothing. */
export async function keyCase(planned: PlannedCase, identify: Identify, lookup: Lookup): Promise<KeyedCase> {
  if (planned.blocked) return { planned, model: null, judgeModel: null, arms: [] };
  const { case: testCase, settings } = planned;
  const [trials, judge] = await Promise.all([
    usesModel(planned) ? identify(settings.model) : null,
    usesJudge(planned) ? identify(settings.judgeModel) : null,
  ]);
  const [model, judgeModel] = [trials?.model ?? null, judge?.model ?? null];
  const responders = {
    host: lookup.host.id,
    version: trials?.version ?? null,
    endpoint: trials && lookup.endpoint,
    model,
    mockModel: mocksAskModel(planned) ? judgeModel : null,
  };
  const arms = planned.arms.map((arm): KeyedArm => {
    const key = trialKey(planned, arm, responders, lookup.isolation, (plugin) => lookup.snapshotOf(plugin).id);
    // The first release keyed a case by its id in the run, which had a prefix where two plugins shared it.
    const prefixed = { ...key, case: idPrefix(testCase.target?.name ?? null, testCase.format) + key.case };
    const [keys, parts] = [[hashValue(key), hashValue(prefixed)], keyParts(key)];
    const remembered = usesModel(planned) && !lookup.scripted;
    const lastSeenKey = remembered ? hashValue([testCase.target?.name, key.case, !arm.plugin]) : null;
    const lastSeen = lastSeenKey ? lookup.pool.getLastSeen(lastSeenKey) : null;
    const stored = findReusable(keys, planned, arm, lookup);
    const moved = lastSeen && lastSeen.slot !== keys[0] && stored.ids.size === 0 && lookup.reuse !== 'fresh';
    const reason = stored.reason ?? (moved ? changeBetween(lastSeen.traits, parts) : null);
    return { arm, keys, parts, stored: { ...stored, reason }, lastSeenKey, lastSeen };
  });
  return { planned, model, judgeModel, arms };
}

/** Whether another version should wait for the first arm, whose trials will serve for both unless they open an edited file. */
export function mayShare({ planned, arms: [first] }: KeyedCase, other: KeyedArm, { snapshotOf }: Lookup): boolean {
  const [now, old] = [first?.arm.plugin, other.arm.plugin];
  if (!now || !old || first === other || first?.keys[0] !== other.keys[0]) return false;
  return reachedChange(snapshotOf(old).snapshot, snapshotOf(now).snapshot, reachOf(planned, now, [])) === undefined;
}
