import { judgeDecoy } from '../../grade/decoys.ts';
import { Evidence } from '../../grade/evidence.ts';
import { judgeGroups } from '../../grade/grade-trial.ts';
import { type Calibration, DECOY_NAMES } from '../../model/calibration.ts';
import type { CaseResult, TrialResult } from '../../model/case-result.ts';
import type { Verdict } from '../../model/grader.ts';
import { failure } from '../../model/trial.ts';
import { type GradedTrial, notRun } from '../../engine/grading.ts';
import type { PlannedArm, PlannedCase } from '../../plan/experiment.ts';
import type { CaseRun, Runner } from '../../engine/scheduler.ts';
import { caseResult, measuredTrials } from '../../score/case-result.ts';
import type { Pool } from '../../store/pool.ts';

/** A case of a finished run, with its suite as it still stands. `planned` names the second judge. */
export interface Subject {
  planned: PlannedCase;
  result: CaseResult;
}

export interface Bench {
  runner: Runner;
  pool: Pool;
  /** Runs paid work within the limits on concurrency and cost. Null if it was not started. */
  paid<T>(work: () => Promise<T>): Promise<T | null>;
}

export interface Regraded {
  /** The case under each judge, over the trials that both graded. */
  first: CaseResult;
  second: CaseResult;
  /** Why each other trial was left out. */
  errors: string[];
}

export async function regrade({ planned, result }: Subject, bench: Bench): Promise<Regraded> {
  const run = await bench.runner.open(planned);
  const arms = await Promise.all(
    run.arms.map(async (armRun) => {
      const trials = measuredTrials(result.arms[armRun.arm.name]);
      return { armRun, pairs: await Promise.all(trials.map((trial) => underBoth(trial, run, armRun.arm, bench))) };
    }),
  );
  const under = (judge: 0 | 1): CaseResult =>
    caseResult(
      { ...run, arms: arms.map(({ armRun, pairs }) => ({ ...armRun, trials: pairs.map((pair) => pair[judge]) })) },
      { file: result.file, fingerprint: result.fingerprint, previous: null },
    );
  return {
    first: under(0),
    second: under(1),
    errors: arms.flatMap(({ pairs }) => pairs.flatMap(([graded]) => graded.failure?.message ?? [])),
  };
}

/** Code graders keep their verdicts, so nothing of the suite's is run again. */
async function underBoth(
  stored: TrialResult,
  run: CaseRun,
  arm: PlannedArm,
  { runner, pool, paid }: Bench,
): Promise<[GradedTrial, GradedTrial]> {
  const trial = stored.id ? pool.getTrial(stored.id) : null;
  const judged = { ...arm, graders: arm.graders.filter(({ type }) => type === 'judge') };
  const again = trial && (await paid(() => runner.grading.grade(run.planned, judged, trial, run.judgeModel ?? '')));
  const broken = again && [...again.verdicts.values()].find(({ result }) => result === 'error');
  if (!again || broken) {
    const why =
      broken?.explanation ?? (trial ? (runner.brake.stop?.message ?? '') : 'The trial is no longer in the store.');
    const left = { ...notRun(stored.repeat, why), failure: failure('judge', why) };
    return [left, left];
  }
  const before = stored.verdicts.map(({ grader, credit: _credit, ...verdict }): [string, Verdict] => [grader, verdict]);
  return [
    { ...again, verdicts: new Map(before) },
    { ...again, verdicts: new Map([...before, ...again.verdicts]) },
  ];
}

/** Gives the run's own judge each worthless reply. Null for a criterion on which it gave no verdict. */
export async function tryDecoys(
  { planned, result }: Subject,
  { runner, pool, paid }: Bench,
  extraPrompt: string | undefined,
): Promise<(Calibration['decoys'][number] | null)[]> {
  const id = measuredTrials(result.arms.with)[0]?.id;
  const trial = id ? pool.getTrial(id) : null;
  const { votes, timeoutSeconds } = planned.settings;
  const judge = {
    ask: runner.grading.ask,
    model: result.judge_model ?? '',
    votes,
    extraPrompt,
    timeoutMs: timeoutSeconds * 1000,
  };
  const groups = judgeGroups(planned.case.graders).map(async (graders) => {
    const readings = await Promise.all(
      DECOY_NAMES.map(
        (name) => trial && paid(() => judgeDecoy(name, graders, new Evidence(planned.case, trial, pool), judge)),
      ),
    );
    return graders.map(({ name: grader, text }, index) => {
      const results = readings.map((verdicts) => verdicts?.[index]?.result ?? 'error');
      const passed = DECOY_NAMES.filter((_, decoy) => results[decoy] === 'pass');
      return results.includes('error')
        ? null
        : { case: result.id, grader, text, passed, cannot_fail: passed.length === DECOY_NAMES.length };
    });
  });
  return (await Promise.all(groups)).flat();
}
