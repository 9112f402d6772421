import type { Lab } from '../engine/lab.ts';
import { type CaseResult, trialsOf } from '../model/case-result.ts';
import { type Arm, type Experiment, inCacheNamespace, type PlannedCase } from '../model/experiment.ts';
import { type Rejection, rejection } from '../model/search.ts';
import { WITH } from '../plan/arms.ts';
import type { OpenRun } from '../runs/run.ts';
import { caseResult } from '../score/case-result.ts';
import { hashOf, hashValue } from '../system/hash.ts';
import type { FileChange } from './apply.ts';
import type { KindTypes, Search } from './kind.ts';
import type { Subject } from './load.ts';
import { type Candidate, Stopped } from './loop.ts';
import { whyUnknown } from './scores.ts';

/** It is no baseline to the plan, which would then score a case's graders otherwise than in the other measurements. */
const CURRENT: Arm = { ...WITH, name: 'old' };

export async function measure(
  lab: Lab,
  experiment: Experiment,
  runsFor?: (planned: PlannedCase) => number,
): Promise<CaseResult[]> {
  const { cases, stop } = await lab.measure(experiment, runsFor);
  const results = cases.map((each) => caseResult(each, ''));
  const blocked = cases.find((each) => each.blocked)?.blocked;
  if (blocked) throw new Stopped({ message: blocked.reason, from_api: false });
  if (stop && results.flatMap(trialsOf).some(({ score }) => score === null)) throw new Stopped(whyUnknown(results));
  return results;
}

/** Makes the changes on a copy of the plugin, and has `validate` check it. */
export function candidateFor<T extends KindTypes>(
  changes: FileChange[],
  { subject, search }: { subject: Subject; search: Search<T> },
  { lab, folder }: OpenRun,
): Candidate | Rejection<'invalid'> {
  const { plugin, violationsIn } = subject;
  const version = lab.edited(plugin, Object.fromEntries(changes.map(({ file, after }) => [file, after])));
  // A copy lacks the suites and whatever is beside the plugin, so it is compared with another copy.
  const known = violationsIn(lab.edited(plugin, {}));
  const added = violationsIn(version).find(
    ({ code, message }) => !known.some((each) => each.code === code && each.message === message),
  );
  if (added) return rejection('invalid', `It fails \`validate\` (${added.code}). ${added.message}`);

  const arm: Arm = { ...WITH, loads: new Map([[plugin, version]]) };
  const cases = search.everyCase.cases.map((each) => each.case);
  const experimentOf = (ids: string[], arms: Arm[]): Experiment =>
    search.plan.replan(
      cases.filter(({ id }) => ids.includes(id)),
      arms,
    );
  return {
    id: hashValue(changes.map(({ file, after }) => [file, hashOf(after)])),
    measure(ids, purpose) {
      const experiment = experimentOf(ids, [arm]);
      // The trials that choose a winner flatter it, so they are kept from every evaluation.
      return measure(lab, purpose === 'training' ? inCacheNamespace(experiment, purpose) : experiment);
    },
    compare(ids, purpose, leastRuns) {
      // The run's id keeps them from other searches, and lets this one find them again when it is resumed.
      const experiment = inCacheNamespace(experimentOf(ids, [arm, CURRENT]), `${purpose} ${folder.id}`);
      return measure(lab, experiment, ({ settings }) => Math.max(settings.runs, leastRuns));
    },
  };
}
