import { type Updates, versionsOf } from '../cache/updates.ts';
import { totalled } from '../model/actions.ts';
import type { CaseResult } from '../model/case-result.ts';
import type { Experiment } from '../model/experiment.ts';
import type { Manifest } from '../model/manifest.ts';
import type { RunOptions } from '../model/options.ts';
import type { Scorecard } from '../model/scorecard.ts';
import type { TrendPoint } from '../model/trial-view.ts';
import { type ComparedResult, type Conditions, caseIdentity, counterparts, unlikenesses } from '../score/comparable.ts';
import { known, mean } from '../stats/summary.ts';
import type { RunFolder, Store } from '../store/store.ts';

export const RUNS_SEARCHED = 20;
const TREND_RUNS = 12;

/** The store's other runs, the newest first. Scorecards can be large, so each is read only when its turn comes. */
export function* otherRuns(run: RunFolder, most = RUNS_SEARCHED): Generator<{ folder: RunFolder; card: Scorecard }> {
  const others = run
    .store()
    .runs()
    .filter(({ id }) => id !== run.id);
  for (const folder of others.slice(0, most)) {
    const card = folder.tryScorecard();
    if (card) yield { folder, card };
  }
}

/** The last result of each of these cases that has one. Its target may have changed since, so it serves only a forecast. */
export function resultsToForecastBy({ cases }: Experiment, scripted: boolean, store: Store): CaseResult[] {
  const wanted = new Set(cases.map((each) => each.case.id));
  return store
    .runs()
    .slice(0, RUNS_SEARCHED)
    .flatMap((folder) => {
      const card = wanted.size > 0 ? folder.tryScorecard() : null;
      return card?.scripted === scripted ? card.cases.filter(({ id, verdict }) => verdict && wanted.delete(id)) : [];
    });
}

/** Gives each case its verdict in the last earlier run that measured it, or the reason why that is not comparable. */
export function withPrevious(
  results: CaseResult[],
  conditions: Conditions & Pick<Manifest, 'group'>,
  run: RunFolder,
): CaseResult[] {
  const wanted = new Set(results.map(caseIdentity));
  // Among several models, the last run of all is nearly always another model's.
  const models = new Set(results.map(({ model }) => model));
  const isOtherModel = ({ model }: CaseResult): boolean => conditions.group !== undefined && !models.has(model);
  const last = new Map<string, ComparedResult & { previous: CaseResult['previous'] }>();
  for (const { card } of otherRuns(run)) {
    // A rehearsal between two real runs must not hide the first from the second.
    for (const result of card.scripted === conditions.scripted ? card.cases : []) {
      const [{ verdict }, { score }] = [result, result.arms.with];
      if (verdict && score !== null && !isOtherModel(result) && wanted.delete(caseIdentity(result)))
        last.set(caseIdentity(result), { run: card, result, previous: { run_id: card.run_id, verdict, score } });
    }
    if (wanted.size === 0) break;
  }
  return results.map((result) => {
    const earlier = last.get(caseIdentity(result));
    const [unlike] = earlier ? unlikenesses(earlier, { run: conditions, result }) : [];
    return { ...result, previous: unlike ? null : (earlier?.previous ?? null), previous_unlike: unlike?.reason };
  });
}

/** This run, and the earlier ones that are comparable in all its cases: any other mean would mislead. */
export function trendOf(card: Scorecard, run: RunFolder): TrendPoint[] {
  const measured = totalled(card.cases.filter(({ verdict }) => verdict));
  const points: TrendPoint[] = [];
  const add = (each: Scorecard): void => {
    const score = mean(known(counterparts(card, measured, each)?.map(({ arms }) => arms.with.score) ?? []));
    if (score !== null)
      points.unshift({ runId: each.run_id, startedAt: each.started_at, score, cases: measured.length });
  };
  add(card);
  for (const other of otherRuns(run)) {
    if (points.length === TREND_RUNS) break;
    if (other.card.started_at <= card.started_at && other.folder.tryManifest()?.workflow !== 'tune') add(other.card);
  }
  return points;
}

/** Far more than are made between two releases of the host. */
const RUNS_FOR_VERSIONS = 200;

/** What the store's runs, and the one to resume, say of the host's earlier versions. */
export function updatesFor(options: RunOptions, store: Store, resumed?: RunFolder): Updates {
  const manifests = store
    .runs()
    .slice(0, RUNS_FOR_VERSIONS)
    .flatMap((run) => run.tryManifest() ?? []);
  const manifest = resumed?.manifest();
  return {
    known: [...new Set(manifests.flatMap(versionsOf))],
    acrossPatches: options.reuseAcrossUpdates === true,
    // A search compares one experiment with the next, so all of its trials must be of one version.
    resumed: manifest?.workflow === 'evaluate' ? versionsOf(manifest) : [],
    models: manifest?.provenance.models ?? {},
  };
}
