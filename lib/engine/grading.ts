import { Evidence, type GradeContext } from '../grade/evidence.ts';
import { gradeTrial } from '../grade/grade-trial.ts';
import type { Judge } from '../grade/vote.ts';
import type { Ask } from '../llm/ask.ts';
import { isWork } from '../model/actions.ts';
import { type PlannedCase, usesModel } from '../model/experiment.ts';
import { type GradedTrial, notRun } from '../model/measurement.ts';
import { type Failure, failure } from '../model/trial.ts';
import { sumOrUnknown } from '../stats/summary.ts';
import type { Pool } from '../store/pool.ts';
import { restoreRecord } from '../system/redaction.ts';
import { fileUseOf } from './file-use.ts';
import { hookFaults } from './hook-faults.ts';
import { restrictionsIn } from './restrictions.ts';
import type { Task } from './task.ts';

export interface GradingContext extends Required<GradeContext> {
  runId: string;
  /** As graders see it, with the secrets put back. */
  pool: Pool;
  /** Hides the host's credentials from the judge. */
  ask: Ask;
}

export function judgeOf({ settings }: PlannedCase, model: string, extraPrompt: string | undefined, ask: Ask): Judge {
  return { ask, model, votes: settings.votes, extraPrompt, timeoutMs: settings.timeoutSeconds * 1000 };
}

/** The trial is read only now, so that a long queue holds no more than ids. */
export async function gradeStored(task: Task, id: string, context: GradingContext): Promise<GradedTrial> {
  const {
    testCase: { planned, judgeModel },
    keyed: { arm },
  } = task;
  const { pool } = context;
  const trial = pool.getTrial(id);
  if (!trial) return notRun(task.repeat, 'The trial is no longer in the store.');
  const { files: _files, replies: _replies, hook: _hook, ...summary } = trial;
  const base = {
    ...notRun(task.repeat, ''),
    trial: summary,
    failure: trial.failure,
    reused: trial.run_id !== context.runId,
  };
  if (trial.failure) return base;

  const restored = restoreRecord(trial);
  const evidence = new Evidence(planned.case, restored, pool);
  const costs: (number | null)[] = [];
  let ungraded: Failure | null = null;
  const ask: Ask = async (question) => {
    const reply = await context.ask(question);
    if (reply.failure?.kind === 'not-run')
      ungraded = failure('not-run', 'The run stopped before this trial was graded.');
    if (reply.costUsd !== 0) costs.push(reply.costUsd);
    return reply;
  };
  const judge = judgeOf(planned, judgeModel ?? '', task.judgePrompt, ask);
  const verdicts = await gradeTrial(arm.graders, evidence, judge, context);
  const hooks = usesModel(planned) && arm.plugin ? hookFaults(await evidence.transcript()) : [];
  const snapshot = isWork(planned.case.action.kind) && trial.snapshot ? pool.getSnapshot(trial.snapshot) : null;
  const fileUse = snapshot && arm.plugin && fileUseOf(restored, await evidence.transcript(), arm.plugin, snapshot);
  return {
    ...base,
    failure: ungraded,
    fileUse: fileUse ?? undefined,
    verdicts,
    empty: evidence.isEmpty(),
    judgeCostUsd: sumOrUnknown(costs),
    judgeCalls: costs.length,
    restrictions: restrictionsIn(trial.denials, planned, context.isolation),
    hookFaults: hooks,
  };
}
