import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { caseFingerprint } from '../../cache/trial-key.ts';
import type { RunOptions } from '../../model/options.ts';
import { refuse } from '../../model/problem.ts';
import type { Scorecard } from '../../model/scorecard.ts';
import { usualArms } from '../../plan/arms.ts';
import type { CommandContext } from '../../runs/context.ts';
import { makePlan, type Plan } from '../../runs/plan.ts';
import { loadSuites } from '../../suite/load.ts';
import { plural } from '../../system/text.ts';
import { Targets } from '../../target/locate.ts';
import type { JudgedCase } from './regrade.ts';

/** Finds the cases of a run again, since the judge needs their tasks and rubrics. One that has been edited is left out. */
export async function findJudgedCases(
  card: Scorecard,
  options: RunOptions,
  context: CommandContext,
): Promise<{ plan: Plan; subjects: JudgedCase[]; notes: string[] }> {
  const judged = card.cases.filter(
    ({ graders, arms }) => arms.with.measured > 0 && graders.some(({ type }) => type === 'judge'),
  );
  if (judged.length === 0) {
    refuse(
      'NOTHING_JUDGED',
      null,
      `No trial of ${card.run_id} was graded by the judge, so there is nothing to test.`,
      'Name a run whose cases have judged criteria.',
    );
  }
  const targets = new Targets();
  const paths = options.paths.every(existsSync)
    ? options.paths
    : judged.map(({ file }) => resolve(context.cwd, file)).filter(existsSync);
  const suites = loadSuites(paths, targets, options);
  // No trial is made, so today's version can stand for the old one.
  const asOld = new Map(suites.cases.flatMap(({ target }) => (target ? [[target, target] as const] : [])));
  const arms = usualArms(card.cases.some((each) => each.arms.old) ? asOld : undefined);
  const plan = await makePlan(suites, { workflow: 'calibrate', options, targets, mayStart: false, arms }, context);
  const byFingerprint = new Map(
    plan.experiment.cases.map((planned) => [`${planned.case.name} ${caseFingerprint(planned.case)}`, planned]),
  );
  const subjects = judged.flatMap((result) => {
    const planned = byFingerprint.get(`${result.name} ${result.fingerprint}`);
    return planned ? [{ planned: { ...planned, blocked: null }, result }] : [];
  });
  const fix = 'Run `skill-lab evaluate` first. It reuses the trials where only a grader changed.';
  if (subjects.length === 0)
    refuse('SUITE_CHANGED', null, `The cases of ${card.run_id} have been edited or moved since it ran.`, fix);
  const lost = judged.length - subjects.length;
  return {
    plan,
    subjects,
    notes: lost > 0 ? [`Left out: ${plural(lost, 'case')} edited or moved since the run. ${fix}`] : [],
  };
}
