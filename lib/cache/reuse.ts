import { type PlannedArm, type PlannedCase, usesModel } from '../model/experiment.ts';
import type { RerunReason } from '../model/rerun-reason.ts';
import type { Failure, Trial } from '../model/trial.ts';
import { groupBy } from '../stats/summary.ts';
import type { Lookup } from './lookup.ts';
import { type CacheStatus, type Observed, type Subject, statusAmong } from './status.ts';

/** The maps are by repeat number. */
export interface StoredTrials {
  ids: Map<number, string>;
  /** Those of which only a real run can tell whether they stand, and what it must look at. */
  unverified: Map<number, string>;
  needs: Set<keyof Observed>;
  /** The failed attempts since the last one that finished. Trying again must not hide them. */
  failed: Map<number, Failure[]>;
  /** Why a trial that was stored no longer stands. */
  lost: Map<number, RerunReason>;
  /** The status of any one trial under this key. `lost` speaks of the newest, which may be another version's. */
  statusOf?(id: string): CacheStatus | undefined;
}

interface Candidate {
  trial: Trial;
  status: CacheStatus;
}

/** What the store holds of an arm's first `runs` trials. */
export function findReusable(key: string, subject: Subject, lookup: Lookup, runs: number): StoredTrials {
  const { planned, arm } = subject;
  const { claims } = lookup;
  const found: StoredTrials = {
    ...{ ids: new Map(), unverified: new Map(), needs: new Set() },
    ...{ failed: new Map(), lost: new Map() },
  };
  const { all, damaged } = readTrials(key, planned, lookup);
  if (all.length + damaged === 0) return found;
  const statusOf = statusAmong(all, subject, lookup);
  found.statusOf = (id) => all.flatMap((trial) => (trial.id === id ? statusOf(trial) : []))[0];
  const wanted = all.filter(
    ({ id, repeat }) => repeat < runs && (claims.get(id) ?? planned.case.id) === planned.case.id,
  );
  const chosen = groupBy(wanted, ({ repeat }) => String(repeat)).flatMap((attempts) => {
    const [last] = attempts;
    const failures =
      last.failure && statusOf(last).is === 'hit' ? [...(last.earlier_attempts ?? []), last.failure] : [];
    found.failed.set(
      last.repeat,
      failures.filter(({ kind }) => kind !== 'not-run'),
    );
    return bestOf(attempts, statusOf) ?? [];
  });
  for (const { trial, status } of chosen) {
    if (status.is === 'unverified') found.needs.add(status.needs);
    // A resumed run's own trials stand until the set-up script has shown otherwise.
    if (trial.staged && status.is !== 'miss') found.needs.add('workspace');
    if (status.is !== 'miss') (status.is === 'hit' ? found.ids : found.unverified).set(trial.repeat, trial.id);
    else if (ranAs(arm, trial, lookup)) found.lost.set(trial.repeat, status.reason);
  }
  // A damaged record does not say which repeat it was.
  const unexplained = repeatsUpTo(runs).filter((repeat) => !chosen.some(({ trial }) => trial.repeat === repeat));
  for (const repeat of unexplained.slice(0, damaged)) found.lost.set(repeat, { kind: 'trial-damaged' });
  for (const id of [...found.ids.values(), ...found.unverified.values()]) claims.set(id, planned.case.id);
  return found;
}

export function repeatsUpTo(runs: number): number[] {
  return Array.from({ length: runs }, (_, repeat) => repeat);
}

/** Whether a trial was made for this arm. An old version's key also holds the trials of all the other versions. */
export function ranAs({ plugin, isBaseline }: PlannedArm, { snapshot }: Trial, lookup: Lookup): boolean {
  return !plugin || !isBaseline || plugin.lacks !== undefined || snapshot === lookup.snapshotOf(plugin).id;
}

/** The run's own trials come first, and then the newest. */
function readTrials(key: string, planned: PlannedCase, lookup: Lookup): { all: Trial[]; damaged: number } {
  const { pool, runId } = lookup;
  const ownOnly = lookup.reuse === 'fresh' || lookup.scripted || !usesModel(planned);
  const records = pool.trialIdsIn(key).map((id) => ({ id, trial: pool.getTrial(id) }));
  const order = (trial: Trial): string => `${Number(trial.run_id === runId)} ${trial.started_at}`;
  return {
    all: records
      .flatMap(({ trial }) => (trial && (trial.run_id === runId || !ownOnly) ? [trial] : []))
      .sort((a, b) => (order(a) < order(b) ? 1 : -1)),
    damaged: records.filter(({ id }) => pool.damaged.has(pool.trialPath(id))).length,
  };
}

/** Of one repeat's finished trials, the first that stands or may, else the first. */
function bestOf(attempts: Trial[], statusOf: (trial: Trial) => CacheStatus): Candidate | undefined {
  let first: Candidate | undefined;
  for (const trial of attempts.filter(({ failure }) => !failure)) {
    const candidate = { trial, status: statusOf(trial) };
    if (candidate.status.is !== 'miss') return candidate;
    first ??= candidate;
  }
  return first;
}
