import { type CaseResult, trialsOf } from '../model/case-result.ts';
import { type Arm, type Experiment, inCacheNamespace } from '../model/experiment.ts';
import type { Measurement } from '../model/measurement.ts';
import { type Rejection, rejection } from '../model/search.ts';
import { WITH } from '../plan/arms.ts';
import { firstRound } from '../runs/rounds.ts';
import type { OpenRun } from '../runs/run.ts';
import { measureStaged, withFirstRound } from '../runs/staging.ts';
import { caseResult } from '../score/case-result.ts';
import type { StagedDecision } from '../score/staging.ts';
import { lookSizes } from '../stats/looks.ts';
import { MOST_TRIALS } from '../stats/staging.ts';
import { hashOf, hashValue } from '../system/hash.ts';
import type { FileChange } from './apply.ts';
import { judgementOf } from './judgement.ts';
import type { KindTypes, Search } from './kind.ts';
import type { Subject } from './load.ts';
import { type Candidate, Stopped, type Trials } from './loop.ts';
import { whyUnknown } from './scores.ts';

/** It is no baseline to the plan, which would then score a case's graders otherwise than in the other measurements. */
const CURRENT: Arm = { ...WITH, name: 'old' };

/** With no skill named as edited, all the cases that a search asks about are tested together, and both ways. */
export const STAGED: StagedDecision = {
  min_delta: null,
  max_runs: null,
  looks: lookSizes(1, MOST_TRIALS.case).length,
  thresholds: false,
  staging: { edited: [], shards: 1 },
};

/** Throws `Stopped` unless the trials ran. */
export function resultsOf({ cases, stop }: Measurement): CaseResult[] {
  const results = cases.map((each) => caseResult(each, ''));
  const blocked = cases.find((each) => each.blocked)?.blocked;
  if (blocked) throw new Stopped({ message: blocked.reason, from_api: false });
  if (stop && results.flatMap(trialsOf).some(({ score }) => score === null)) throw new Stopped(whyUnknown(results));
  return results;
}

/** They are ordinary trials, which `evaluate` shares. */
export function currentTrials(everyCase: Experiment, lab: OpenRun['lab']): Trials {
  return async (ids, runs) => {
    const cases = everyCase.cases.filter((each) => ids.includes(each.case.id));
    return resultsOf(await lab.measure({ ...everyCase, cases }, ({ settings }) => Math.max(settings.runs, runs)));
  };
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
    // The trials that choose a winner flatter it, so each purpose has its own, and no evaluation sees them.
    async measure(ids, purpose = 'training', runs) {
      const experiment = inCacheNamespace(experimentOf(ids, [arm]), purpose);
      return resultsOf(await lab.measure(experiment, ({ settings }) => runs ?? settings.runs));
    },
    async compare(ids, purpose, rules = {}) {
      // The run's id keeps them from other searches, and lets this one find them again when it is resumed.
      const both = inCacheNamespace(experimentOf(ids, [arm, CURRENT]), `${purpose} ${folder.id}`);
      const experiment = withFirstRound(both, firstRound(search.plan.options), Infinity, rules.leastRuns);
      return judgementOf(resultsOf(await measureStaged(lab, experiment, STAGED)), STAGED);
    },
  };
}
