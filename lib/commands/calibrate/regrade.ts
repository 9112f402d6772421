import { judgeOf } from '../../engine/grading.ts';
import type { Lab } from '../../engine/lab.ts';
import { judgeDecoy } from '../../grade/decoys.ts';
import { Evidence } from '../../grade/evidence.ts';
import { judgeGroups } from '../../grade/grade-trial.ts';
import type { Ask } from '../../llm/ask.ts';
import { type Calibration, DECOY_NAMES } from '../../model/calibration.ts';
import type { CaseResult, GraderResult, TrialResult } from '../../model/case-result.ts';
import type { PlannedArm, PlannedCase } from '../../model/experiment.ts';
import type { Verdict } from '../../model/grader.ts';
import type { GradedTrial } from '../../model/measurement.ts';
import { failure } from '../../model/trial.ts';
import { caseResult, measuredTrials } from '../../score/case-result.ts';
import type { Pool } from '../../store/pool.ts';

/** A case of a finished run, with its suite as it still stands. `planned` names the second judge. */
export interface JudgedCase {
  planned: PlannedCase;
  result: CaseResult;
}

export interface Regraded {
  /** The case under each judge, over the trials that both graded. */
  first: CaseResult;
  second: CaseResult;
  /** Why each other trial was left out. */
  errors: string[];
}

/** Has the second judge grade the stored trials. Code graders keep their verdicts, so nothing of the suite's is run again. */
export async function regrade(subjects: JudgedCase[], judgePrompt: string | undefined, lab: Lab): Promise<Regraded[]> {
  const judgedOnly = (arm: PlannedArm): PlannedArm => ({
    ...arm,
    graders: arm.graders.filter(({ type }) => type === 'judge'),
  });
  const cases = subjects.map(({ planned }) => ({ ...planned, arms: planned.arms.map(judgedOnly) }));
  const storedIn = (id: string, arm: PlannedArm): TrialResult[] =>
    measuredTrials(
      subjects.find(({ planned }) => planned.case.id === id)?.result.arms[arm.name as keyof CaseResult['arms']],
    );
  const measurement = await lab.regrade({ cases, judgePrompt }, (planned, arm) =>
    storedIn(planned.case.id, arm).flatMap(({ id }) => id ?? []),
  );
  return subjects.flatMap(({ planned, result }, index) => {
    const measured = measurement.cases[index];
    if (!measured) return [];
    const arms = planned.arms.map((arm, place) => {
      const stored = storedIn(planned.case.id, arm);
      return {
        arm,
        pairs: measured.arms[place]?.trials.map((again, at) => underBoth(stored[at]?.verdicts ?? [], again)) ?? [],
      };
    });
    const under = (judge: 0 | 1): CaseResult =>
      caseResult(
        {
          ...measured,
          planned,
          arms: arms.map(({ arm, pairs }) => ({ arm, trials: pairs.map((pair) => pair[judge]), rerunReason: null })),
        },
        result.file,
      );
    const errors = arms.flatMap(({ pairs }) => pairs.flatMap(([graded]) => graded.failure?.message ?? []));
    return [{ first: under(0), second: under(1), errors }];
  });
}

function underBoth(stored: GraderResult[], again: GradedTrial): [GradedTrial, GradedTrial] {
  const broken = [...again.verdicts.values()].find(({ result }) => result === 'error');
  const left = { ...again, failure: again.failure ?? (broken ? failure('judge', broken.explanation) : null) };
  if (left.failure) return [left, left];
  const before = stored.map(({ grader, credit: _credit, ...verdict }): [string, Verdict] => [grader, verdict]);
  return [
    { ...again, verdicts: new Map(before) },
    { ...again, verdicts: new Map([...before, ...again.verdicts]) },
  ];
}

/** Gives the run's own judge each worthless reply. Null for a criterion on which it gave no verdict. */
export async function tryDecoys(
  { planned, result }: JudgedCase,
  ask: Ask,
  pool: Pool,
  extraPrompt: string | undefined,
): Promise<(Calibration['decoys'][number] | null)[]> {
  const id = measuredTrials(result.arms.with)[0]?.id;
  const trial = id ? pool.getTrial(id) : null;
  const judge = judgeOf(planned, result.judge_model ?? '', extraPrompt, ask);
  const groups = judgeGroups(planned.case.graders).map(async (graders) => {
    const readings = await Promise.all(
      DECOY_NAMES.map((name) => trial && judgeDecoy(name, graders, new Evidence(planned.case, trial, pool), judge)),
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
