// Whether the run's judge is more often right with one criterion a call than with several.

import type { Lab } from '../../engine/lab.ts';
import { judgeGroups } from '../../grade/grade-trial.ts';
import type { Calibration } from '../../model/calibration.ts';
import type { CaseResult } from '../../model/case-result.ts';
import type { PlannedCase } from '../../model/experiment.ts';
import { CRITERIA_PER_CALL } from '../../plan/experiment.ts';
import { disagrees, type Label, type Pairing, pairingsOf, worth } from '../../score/agreement.ts';
import { clopperPearson } from '../../stats/proportion.ts';
import { groupBy } from '../../stats/summary.ts';
import { type JudgedCase, regrade } from './regrade.ts';

/** Asking alone costs several times as much, so it is advised only on a lead that chance would give one time in ten. */
const CONFIDENCE = 0.8;

export function withSettings({ planned, result }: JudgedCase, changes: Partial<PlannedCase['settings']>): JudgedCase {
  return { planned: { ...planned, settings: { ...planned.settings, ...changes } }, result };
}

/** The cases in which a call can hold several criteria, under the run's own judge and the setting that it did not use. */
export function underOtherSetting(subjects: JudgedCase[], firstJudge: (result: CaseResult) => string): JudgedCase[] {
  return subjects
    .filter(({ planned }) => judgeGroups(planned.case.graders).some(({ length }) => length > 1))
    .map((each) => {
      const criteriaPerCall = each.planned.settings.criteriaPerCall === 1 ? CRITERIA_PER_CALL : 1;
      return withSettings(each, { judgeModel: firstJudge(each.result), criteriaPerCall });
    });
}

/**
 * Grades `others` and counts the verdicts that change. A judge also changes its mind by chance, so that count alone
 * shows nothing. Each change is decided by the user's label, or else by the second judge, which `subjects` name.
 */
export async function compareSettings(
  others: JudgedCase[],
  subjects: JudgedCase[],
  labels: Label[],
  judgePrompt: string | undefined,
  lab: Lab,
): Promise<{ asked_alone: Calibration['asked_alone']; errors: string[] }> {
  const regraded = await regrade(others, judgePrompt, lab);
  const errors = regraded.flatMap((each) => each.errors);
  const pairings = regraded.flatMap(({ first, second }) => pairingsOf(first, second));
  const used = subjects[0]?.planned.settings.criteriaPerCall ?? CRITERIA_PER_CALL;
  if (pairings.length === 0) return { asked_alone: null, errors };

  const changed = pairings.filter(disagrees);
  const keyOf = ({ trial, grader }: Label | Pairing): string => `${trial} ${grader}`;
  const passes = new Map(labels.map((label) => [keyOf(label), label.passes]));
  const unlabelled = changed.filter((each) => !passes.has(keyOf(each)));
  // It too is asked one criterion at a time, since it might overlook the same things in a list.
  const disputed = groupBy(unlabelled, (each) => `${each.case} ${each.grader}`).map((same) =>
    subjects.flatMap((subject) => narrowedTo(same, subject)),
  );
  const decided = (await Promise.all(disputed.map((cases) => regrade(cases, judgePrompt, lab)))).flat();
  const rulings = decided.flatMap(({ first, second }) => pairingsOf(first, second));
  const credits = new Map(rulings.map((each) => [keyOf(each), worth(each.second)]));
  const rightIn = (reading: 'first' | 'second'): number =>
    changed.filter((each) => {
      const [label, credit] = [passes.get(keyOf(each)), worth(each[reading])];
      return label === undefined ? credits.get(keyOf(each)) === credit : (credit === 1) === label;
    }).length;
  const [alone, together] = used === 1 ? [rightIn('first'), rightIn('second')] : [rightIn('second'), rightIn('first')];
  const several = used === 1 ? CRITERIA_PER_CALL : used;
  const isBetter = clopperPearson(alone, alone + together, CONFIDENCE)[0] > 0.5;
  return {
    asked_alone: {
      compared_with: several,
      verdicts: pairings.length,
      changed: changed.length,
      labelled: changed.length - unlabelled.length,
      alone_right: alone,
      together_right: together,
      advised_criteria_per_call: isBetter ? 1 : several,
    },
    errors: [...errors, ...decided.flatMap((each) => each.errors)],
  };
}

/** A case with only the criterion and the trials of these changes, if they are its own. */
function narrowedTo(changes: [Pairing, ...Pairing[]], { planned, result }: JudgedCase): JudgedCase[] {
  const [{ case: id, grader }] = changes;
  if (result.id !== id) return [];
  const arms = planned.arms.map((arm) => ({ ...arm, graders: arm.graders.filter(({ name }) => name === grader) }));
  const kept = Object.entries(result.arms).map(([name, arm]) => {
    const trials = arm?.trials.filter((each) => changes.some(({ trial }) => trial === each.id));
    return [name, arm && { ...arm, trials }];
  });
  const graders = planned.case.graders.filter(({ name }) => name === grader);
  return [
    {
      planned: { ...planned, case: { ...planned.case, graders }, arms },
      result: { ...result, arms: Object.fromEntries(kept) },
    },
  ];
}
