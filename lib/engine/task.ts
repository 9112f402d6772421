import type { KeyedArm, KeyedCase } from '../cache/keyed-case.ts';
import { caseNames, named } from '../model/case-name.ts';
import type { PlannedArm, PlannedCase } from '../model/experiment.ts';
import type { GradedTrial } from '../model/measurement.ts';
import type { RerunReason } from '../model/rerun-reason.ts';
import type { Failure } from '../model/trial.ts';

/** One trial to be found or made, and then graded. */
export interface Task {
  testCase: KeyedCase;
  keyed: KeyedArm;
  repeat: number;
  /** The id of the stored trial that serves. */
  storedId: string | undefined;
  /** How earlier runs' attempts at it failed. */
  earlier: Failure[];
  /** Why the trial that it had before no longer stands. */
  rerunReason?: RerunReason;
  judgePrompt: string | undefined;
}

export type RunEvent =
  | { type: 'queued'; trials: number }
  | { type: 'started'; label: string }
  | { type: 'retrying'; label: string; failure: Failure }
  | { type: 'finished'; label: string; planned: PlannedCase; arm: PlannedArm; graded: GradedTrial };

export function labelOf({ testCase: { planned }, keyed, repeat }: Task): string {
  const repeated = planned.settings.runs > 1 || repeat > 0;
  const [name] = caseNames([named(planned.case)]).values();
  return [name, planned.arms.length > 1 && keyed.arm.name, repeated && `#${repeat + 1}`].filter(Boolean).join(' ');
}
