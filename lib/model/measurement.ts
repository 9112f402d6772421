import type { Blocked, PlannedArm, PlannedCase } from './experiment.ts';
import type { Verdict } from './grader.ts';
import type { Spending } from './manifest.ts';
import type { Restriction } from './reason.ts';
import type { RerunReason } from './rerun-reason.ts';
import type { Listing } from './routing.ts';
import type { Stop } from './scorecard.ts';
import type { FileUse } from './suite-quality.ts';
import { type Failure, failure, type Trial } from './trial.ts';

/** A trial as scoring needs it. Its files and text stay in the pool, so that a large run stays small in memory. */
export interface GradedTrial {
  repeat: number;
  trial: Omit<Trial, 'files' | 'replies' | 'hook'> | null;
  failure: Failure | null;
  reused: boolean;
  empty: boolean;
  /** By the grader's name. */
  verdicts: ReadonlyMap<string, Verdict>;
  judgeCostUsd: number | null;
  /** Those that were paid for. */
  judgeCalls: number;
  /** What we refused it, beyond what its task calls for. */
  restrictions: Restriction[];
  hookFaults: string[];
  fileUse?: FileUse;
}

export interface MeasuredArm {
  arm: PlannedArm;
  /** By repeat number. */
  trials: GradedTrial[];
  /** Why stored trials could not be reused. */
  rerunReason: RerunReason | null;
}

export interface MeasuredCase {
  planned: PlannedCase;
  fingerprint: string;
  /** The plan's reason, or what the host found wrong with an arm. */
  blocked: Blocked | null;
  /** Full ids; null where the case uses none. */
  model: string | null;
  judgeModel: string | null;
  arms: MeasuredArm[];
  /** The host's version, where its trials are from an earlier one than the run's. */
  olderVersion?: string;
  /** For a probe that missed, what the model was told of its skill; null if that could not be learnt. */
  listing?: Listing | null;
}

/** What measuring gives, as plain data. It is all that scoring sees. */
export interface Measurement {
  cases: MeasuredCase[];
  /** Of the whole run so far. */
  spending: Spending;
  stop: Stop | null;
}

export function notRun(repeat: number, message: string): GradedTrial {
  return {
    repeat,
    trial: null,
    failure: failure('not-run', message),
    reused: false,
    empty: false,
    verdicts: new Map(),
    judgeCostUsd: 0,
    judgeCalls: 0,
    restrictions: [],
    hookFaults: [],
  };
}
