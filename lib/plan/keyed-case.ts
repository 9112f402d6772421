import { isHookTest } from '../model/actions.ts';
import type { Memo } from '../model/last-seen.ts';
import { hashValue } from '../system/hash.ts';
import type { GradedTrial } from '../engine/grading.ts';
import { type Blocked, mocksAskModel, type PlannedArm, type PlannedCase } from './experiment.ts';
import { type Found, findReusable, type Lookup, reachedChange, reachOf } from './reuse.ts';
import { changeBetween, type Engine, setupOf, traitsOf } from './trial-key.ts';

export interface ArmRun {
  arm: PlannedArm;
  slot: string;
  /** By repeat number. */
  trials: GradedTrial[];
  rerunReason: string | null;
  /** The stored trials that stood when the run was opened. */
  found: Found;
  traits: Memo['traits'];
  /** Null where nothing is remembered of it: in a rehearsal, and for a hook test. */
  memoKey: string | null;
  memo: Memo | null;
}

/** A case with what has been measured of it so far. */
export interface CaseRun {
  planned: PlannedCase;
  blocked: Blocked | null;
  /** Full ids; null where the case uses none. */
  model: string | null;
  judgeModel: string | null;
  arms: ArmRun[];
}

export interface Pins extends Pick<CaseRun, 'model' | 'judgeModel'>, Omit<Engine, 'model'> {}

const NOTHING: Found = { trials: new Map(), failed: new Map(), reason: null };

/** Names a case's place in the pool, and looks at what is there. It starts nothing and writes nothing. */
export function openCase(planned: PlannedCase, pins: Pins, lookup: Lookup): CaseRun {
  const { blocked, case: of } = planned;
  const { model, judgeModel } = pins;
  const engine = {
    claudeVersion: model && pins.claudeVersion,
    endpoint: model && pins.endpoint,
    model: model ?? '',
    mockModel: mocksAskModel(planned) ? judgeModel : null,
  };
  const arms = planned.arms.map((arm): ArmRun => {
    const empty = { arm, slot: '', trials: [], rerunReason: null, found: NOTHING, traits: {} };
    if (blocked) return { ...empty, memoKey: null, memo: null };
    const setup = setupOf(planned, arm, engine, lookup);
    const [slot, traits] = [hashValue(setup), traitsOf(setup)];
    const remembered = !isHookTest(of.action.kind) && !lookup.options.modelScript;
    const memoKey = remembered ? hashValue([of.target?.name, of.id, !arm.plugin]) : null;
    const memo = memoKey ? lookup.pool.getMemo(memoKey) : null;
    const { trials, failed, reason } = findReusable(slot, planned, arm, lookup);
    const moved = memo && memo.slot !== slot && trials.size === 0 && lookup.options.reuse !== 'fresh';
    const found = { trials, failed, reason: reason ?? (moved ? changeBetween(memo.traits, traits) : null) };
    return { ...empty, slot, found, traits, memoKey, memo };
  });
  return { planned, blocked, model, judgeModel, arms };
}

/** Whether an `old` arm should wait for `with`, whose trials will serve for both unless they open an edited file. */
export function mayShare(run: CaseRun, armRun: ArmRun, { stagedOf }: Lookup): boolean {
  const [first] = run.arms;
  const [now, old] = [first?.arm.plugin, armRun.arm.plugin];
  if (!now || !old || first === armRun || first?.slot !== armRun.slot) return false;
  return reachedChange(stagedOf(old).snapshot, stagedOf(now).snapshot, reachOf(run.planned, now, [])) === undefined;
}
