import type { Host } from '../hosts/host.ts';
import { type PlannedArm, type PlannedCase, usesModel } from '../model/experiment.ts';
import type { RunOptions } from '../model/options.ts';
import type { Failure, Trial } from '../model/trial.ts';
import { groupBy } from '../stats/summary.ts';
import { evidenceObjects } from '../store/contents.ts';
import type { Pool } from '../store/pool.ts';
import { leavesDoubt } from './dependencies.ts';
import { DAMAGED, type EditLookup, type Standing, standings } from './edits.ts';
import type { Updates } from './updates.ts';

/** The model behind an id can drift, so a trial is not reused for ever. */
export const REUSE_DAYS = 30;

/** What it takes to look for stored trials. A dry run has this much too. */
export interface Lookup extends EditLookup {
  runId: string;
  host: Pick<Host, 'id'>;
  endpoint: string;
  reuse: RunOptions['reuse'];
  scripted: boolean;
  updates: Updates;
  /** The case that has each trial. Two with one key must not share any, since a comparison takes cases to be independent. */
  claims: Map<string, string>;
}

/** The maps are by repeat number. */
export interface StoredTrials {
  ids: Map<number, string>;
  /** Those of which only a real run can tell whether they stand. */
  unchecked: Map<number, string>;
  /** The failed attempts since the last one that finished. Trying again must not hide them. */
  failed: Map<number, Failure[]>;
  /** Why a trial that was stored no longer stands. */
  lost: Map<number, string>;
}

interface Candidate {
  trial: Trial;
  standing: Standing;
}

/** What the store holds of an arm's first `runs` trials. */
export function findReusable(
  key: string,
  planned: PlannedCase,
  arm: PlannedArm,
  lookup: Lookup,
  runs: number = planned.settings.runs,
): StoredTrials {
  const { claims } = lookup;
  const found: StoredTrials = { ids: new Map(), unchecked: new Map(), failed: new Map(), lost: new Map() };
  const { all, damaged } = readTrials(key, planned, lookup);
  if (all.length + damaged === 0) return found;
  const standingOf = standings(planned, arm, all, lookup);
  const isEdited = ({ snapshot }: Trial): boolean => !!arm.plugin && snapshot !== lookup.snapshotOf(arm.plugin).id;
  const lose = (trial: Trial, reason: string): void => {
    if (ranAs(arm, trial, lookup) && !found.lost.has(trial.repeat)) found.lost.set(trial.repeat, reason);
  };
  const judge = (trial: Trial): Candidate => {
    const standing = standingOf(trial);
    const reason = standing.is === 'reached' ? null : whyUnfit(trial, planned, lookup);
    return { trial, standing: reason ? { is: 'reached', reason } : standing };
  };
  const wanted = all.filter(
    ({ id, repeat }) => repeat < runs && (claims.get(id) ?? planned.case.id) === planned.case.id,
  );
  const chosen = groupBy(wanted, ({ repeat }) => String(repeat)).flatMap((attempts) => {
    const [last] = attempts;
    const isCurrent = standingOf(last).is === 'standing' && !(isEdited(last) && leavesDoubt(last, arm));
    const failures = last.failure && isCurrent ? [...(last.earlier_attempts ?? []), last.failure] : [];
    found.failed.set(
      last.repeat,
      failures.filter(({ kind }) => kind !== 'not-run'),
    );
    return bestOf(attempts, judge) ?? [];
  });

  // Doubt about one of the arm's trials extends to all that were made before an edit.
  const doubted = chosen.find(({ standing }) => standing.is === 'doubted')?.standing;
  for (const { trial, standing: own } of chosen) {
    const standing = doubted && own.is !== 'reached' && isEdited(trial) ? doubted : own;
    if ('reason' in standing) lose(trial, standing.reason);
    else found.ids.set(trial.repeat, trial.id);
  }
  // A damaged record does not say which repeat it was.
  const unexplained = repeatsUpTo(runs).filter((repeat) => !chosen.some(({ trial }) => trial.repeat === repeat));
  for (const repeat of unexplained.slice(0, damaged)) found.lost.set(repeat, DAMAGED);
  for (const id of [...found.ids.values(), ...found.unchecked.values()]) claims.set(id, planned.case.id);
  return found;
}

export function repeatsUpTo(runs: number): number[] {
  return Array.from({ length: runs }, (_, repeat) => repeat);
}

/** Whether a trial was made for this arm. An old version's key also holds the trials of all the other versions. */
export function ranAs({ plugin, isBaseline }: PlannedArm, { snapshot }: Trial, lookup: EditLookup): boolean {
  return !plugin || !isBaseline || snapshot === lookup.snapshotOf(plugin).id;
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

/** Of one repeat's finished trials, the first that stands, else the first that only doubt tells against, else the first. */
function bestOf(attempts: Trial[], judge: (trial: Trial) => Candidate): Candidate | undefined {
  const others: Candidate[] = [];
  for (const trial of attempts.filter(({ failure }) => !failure)) {
    const candidate = judge(trial);
    if (candidate.standing.is === 'standing') return candidate;
    others.push(candidate);
  }
  return others.find(({ standing }) => standing.is !== 'reached') ?? others[0];
}

/** Why a trial cannot stand for one made today, though its inputs were the same. */
function whyUnfit(trial: Trial, planned: PlannedCase, { pool, runId }: Lookup): string | null {
  return (trial.run_id === runId ? null : whyNotFromAnotherRun(trial, planned)) ?? damage(trial, pool);
}

function whyNotFromAnotherRun({ started_at, escapes, duration_ms }: Trial, { settings }: PlannedCase): string | null {
  if (Date.now() - Date.parse(started_at) > REUSE_DAYS * 86_400_000)
    return `the stored trials are over ${REUSE_DAYS} days old`;
  // What it found outside its workspace is in no snapshot.
  if (escapes.length > 0) return 'a stored trial reached outside its workspace';
  const { timeoutSeconds } = settings;
  return duration_ms > timeoutSeconds * 1000 ? `a stored trial took longer than today's ${timeoutSeconds} s` : null;
}

function damage(trial: Trial, pool: Pool): string | null {
  return evidenceObjects(trial).every((hash) => pool.hasObject(hash)) ? null : DAMAGED;
}
