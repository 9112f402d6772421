import { Evidence, type GradeContext } from '../grade/evidence.ts';
import { gradeTrial } from '../grade/grade-trial.ts';
import type { Judge } from '../grade/vote.ts';
import type { Ask } from '../llm/ask.ts';
import { isWork } from '../model/actions.ts';
import { type PlannedCase, usesModel } from '../model/experiment.ts';
import { type GradedTrial, notRun } from '../model/measurement.ts';
import { hookRuns, started, type Transcript } from '../model/transcript.ts';
import { type Failure, failure } from '../model/trial.ts';
import { sumOrUnknown } from '../stats/summary.ts';
import type { Pool } from '../store/pool.ts';
import { restoreRecord } from '../system/redaction.ts';
import { excerpt } from '../system/text.ts';
import { hookRuling } from '../target/hook-decision.ts';
import { fileUseOf } from './file-use.ts';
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
  const { votes, criteriaPerCall, timeoutSeconds } = settings;
  return { ask, model, votes, criteriaPerCall, extraPrompt, timeoutMs: timeoutSeconds * 1000 };
}

/** A judge for one trial. `charged` adds to the trial what its calls cost, and whether the run's stop cut them off. */
export function meteredJudge(
  { testCase, judgePrompt }: Task,
  context: GradingContext,
): { judge: Judge; charged(graded: GradedTrial): GradedTrial } {
  const costs: (number | null)[] = [];
  let ungraded: Failure | null = null;
  const ask: Ask = async (question) => {
    const reply = await context.ask(question);
    if (reply.failure?.kind === 'not-run')
      ungraded = failure('not-run', 'The run stopped before this trial was graded.');
    if (reply.costUsd !== 0) costs.push(reply.costUsd);
    return reply;
  };
  return {
    judge: judgeOf(testCase.planned, testCase.judgeModel ?? '', judgePrompt, ask),
    charged: (graded) => ({
      ...graded,
      failure: graded.failure ?? ungraded,
      judgeCostUsd: sumOrUnknown([graded.judgeCostUsd, ...costs]),
      judgeCalls: graded.judgeCalls + costs.length,
    }),
  };
}

/** The trial is read only now, so that a long queue holds no more than ids. */
export async function gradeStored(task: Task, id: string, context: GradingContext): Promise<GradedTrial> {
  const [{ planned }, { arm }] = [task.testCase, task.keyed];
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
  const { judge, charged } = meteredJudge(task, context);
  const verdicts = await gradeTrial(arm.graders, evidence, judge, context);
  const hooks = usesModel(planned) && arm.plugin ? hookFaults(await evidence.transcript()) : [];
  const snapshot = isWork(planned.case.action.kind) && trial.snapshot ? pool.getSnapshot(trial.snapshot) : null;
  const fileUse = snapshot && arm.plugin && fileUseOf(restored, await evidence.transcript(), arm.plugin, snapshot);
  return {
    ...charged(base),
    fileUse: fileUse ?? undefined,
    verdicts,
    empty: evidence.isEmpty(),
    restrictions: restrictionsIn(trial.denials, planned, context.isolation),
    hookFaults: hooks,
  };
}

/** Once or twice is a hook at work. */
const STOPS_BLOCKED_FROM = 3;

/** What went wrong with the hooks of a trial. The trial goes on without a failed hook, so no score shows it. */
export function hookFaults(transcript: Transcript): string[] {
  const runs = hookRuns(transcript);
  const failed = runs
    .filter(
      (run) => run.exit !== null && run.exit !== 0 && run.exit !== 2 && hookRuling(run.event, run).decision === 'none',
    )
    .map((run) => {
      // The plugin's copy stands in another folder in each trial.
      const said = excerpt(run.stderr.replace(/\/\S*\/plugins\/[^/\s]+\//g, ''), 160);
      return `a ${run.event} hook ${started(run) ? 'failed' : 'could not be run'} (exit ${run.exit})${said && `: ${said}`}`;
    });
  const blocks = runs.filter((run) => run.event === 'Stop' && hookRuling('Stop', run).decision === 'deny').length;
  const looped = blocks >= STOPS_BLOCKED_FROM ? [`a Stop hook blocked the end of the turn ${blocks} times`] : [];
  return [...new Set(failed), ...looped];
}
