import { NOTHING_SPENT } from '../engine/budget.ts';
import { RunLease } from '../engine/run-lease.ts';
import type { CaseResult } from '../model/case-result.ts';
import { hostName, hostVersion } from '../model/host.ts';
import { type Problem, problem, UserError } from '../model/problem.ts';
import { changed } from '../model/request.ts';
import type { Criterion, Provenance, Scorecard, Stop } from '../model/scorecard.ts';
import { requestOf } from '../report/commands.ts';
import { caseCriterion, caseGates } from '../score/gates.ts';
import { buildScorecard } from '../score/scorecard.ts';
import { firstOfEach, groupBy, sum, sumOrUnknown } from '../stats/summary.ts';
import { copyContents } from '../store/contents.ts';
import type { RunFolder, Store } from '../store/store.ts';
import { hashValue } from '../system/hash.ts';
import { plural } from '../system/text.ts';
import type { FinishedRun } from './outputs.ts';
import { inputHash } from './provenance.ts';
import { askedFields, storeOption } from './request.ts';
import { mergeProblems, type Shard } from './shards.ts';

/** Joins the shards of one run, from any stores, into a new run of this store, which gets their trials too. */
export async function mergeShards(runs: RunFolder[], store: Store): Promise<FinishedRun> {
  const shards = runs
    .map((run): Shard => ({ run, card: run.scorecard(), manifest: run.manifest() }))
    .sort((a, b) => (a.card.shard?.index ?? 0) - (b.card.shard?.index ?? 0));
  const problems = mergeProblems(shards);
  const [first] = shards;
  if (!first || problems.length > 0) throw new UserError(...problems);

  const run = store.createRun('report', first.card.skill_name);
  const lease = new RunLease(run, true);
  try {
    await lease.poolIsFree();
    const scorecard = writeMerged(first, shards, run);
    // Should the merged run be resumed, its account opens with what the shards spent.
    lease.account({
      ...NOTHING_SPENT,
      known_cost_usd: scorecard.known_cost_usd,
      cost_unknown: scorecard.cost_usd === null,
    });
    return { scorecard, run };
  } finally {
    lease.release();
  }
}

function writeMerged(first: Shard, shards: Shard[], run: RunFolder): Scorecard {
  const cards = shards.map(({ card }) => card);
  const order = new Map(first.manifest.case_ids.map((id, index) => [id, index]));
  const cases = cards.flatMap((card) => card.cases).sort((a, b) => (order.get(a.id) ?? 0) - (order.get(b.id) ?? 0));
  const provenance = joinProvenance(first.card.provenance, cards, cases);
  const lost = shards.flatMap((shard) => adopt(shard, run.store()));
  const scorecard = buildScorecard({
    run_id: run.id,
    skill_name: first.card.skill_name,
    scripted: first.card.scripted,
    decision: first.card.decision,
    stop: joinStops(cards),
    cost_usd: sumOrUnknown(cards.map(({ cost_usd }) => cost_usd)),
    known_cost_usd: sum(cards.map(({ known_cost_usd }) => known_cost_usd)),
    unpriced_tokens: sum(cards.map(({ unpriced_tokens = 0 }) => unpriced_tokens)) || undefined,
    started_at: cards.map(({ started_at }) => started_at).sort()[0] ?? first.card.started_at,
    // Shards run side by side.
    duration_ms: Math.max(...cards.map(({ duration_ms }) => duration_ms)),
    ...askedFields(
      changed(requestOf(first.card), { shard: undefined, store: storeOption(run.store().root) }),
      distinct(cards.flatMap(({ scope }) => scope?.searches ?? [])),
    ),
    shard: null,
    provenance,
    cases,
    not_run: first.card.not_run && cards.flatMap(({ not_run = [] }) => not_run),
    problems: distinct(cards.flatMap((card) => card.problems)),
    warnings: distinct([...cards.flatMap(({ warnings }) => warnings), ...versionWarning(cards), ...lost]),
    gates: joinGates(cards.flatMap(givenGates)),
  });
  run.write('manifest.json', {
    ...first.manifest,
    run_id: run.id,
    input_hash: inputHash(provenance),
    started_at: new Date().toISOString(),
    provenance,
    options: { ...first.manifest.options, shard: undefined },
    merged_from: cards.map(({ run_id }) => run_id),
    slots: shards.flatMap(({ manifest }) => manifest.slots),
  });
  run.write('scorecard.json', scorecard);
  return scorecard;
}

/** The gates that do not follow from a scorecard's cases. */
function givenGates({ criteria, cases }: Scorecard): Criterion[] {
  const derived = new Set([...caseGates(cases), ...cases.map(caseCriterion)].map(({ criterion_id }) => criterion_id));
  return criteria.filter(({ criterion_id }) => !derived.has(criterion_id));
}

const distinct = <T>(values: T[]): T[] => firstOfEach(values, hashValue);

function joinStops(cards: Scorecard[]): Stop | null {
  const stop = cards.find((card) => card.stop)?.stop ?? null;
  if (!stop?.needed_usd) return stop;
  const neededUsd = sum(cards.map((card) => card.stop?.needed_usd ?? card.known_cost_usd));
  return { ...stop, needed_usd: Math.ceil(neededUsd * 100) / 100 };
}

/** A gate holds if it held in every shard. */
function joinGates(gates: Criterion[]): Criterion[] {
  return groupBy(gates, ({ criterion_id }) => criterion_id).map((same) => ({
    ...(same.find(({ passed }) => passed === false) ?? same[0]),
    evidence: distinct(same.flatMap(({ evidence }) => evidence)),
  }));
}

function joinProvenance(first: Provenance, cards: Scorecard[], cases: CaseResult[]): Provenance {
  const all = cards.map(({ provenance }) => provenance);
  const position = (name: string): number => cases.findIndex(({ target }) => target === name);
  const targets = new Map(all.flatMap((each) => each.targets).map((each) => [`${each.arm} ${each.snapshot}`, each]));
  return {
    ...first,
    host_version: all.map(hostVersion).find(Boolean) ?? null,
    claude_version: all.find(({ claude_version }) => claude_version)?.claude_version ?? null,
    models: Object.fromEntries(all.flatMap(({ models }) => Object.entries(models)).sort()),
    payer: all.find(({ payer }) => payer)?.payer ?? null,
    targets: [...targets.values()].sort((a, b) => position(a.name) - position(b.name)),
  };
}

function versionWarning(cards: Scorecard[]): Problem[] {
  const versions = distinct(cards.flatMap(({ provenance }) => hostVersion(provenance) ?? []));
  const message = `The shards ran on different versions of ${hostName(cards[0]?.provenance ?? {})}: ${versions.join(', ')}.`;
  return versions.length > 1 ? [problem('SHARD_VERSIONS', null, message, 'Pin its version in CI.')] : [];
}

function adopt({ run, card }: Shard, store: Store): Problem[] {
  const from = run.pool();
  const lost = from.root === store.pool.root ? [] : copyContents(card, from, store.pool);
  const message = `The pool of shard ${card.shard?.index}/${card.shard?.count} lacks ${plural(lost.length, 'trial')}. The scores stand, but without transcripts and files.`;
  const fix = "Keep each shard's whole store, not only its run's folder.";
  return lost.length > 0 ? [problem('SHARD_TRIALS_MISSING', null, message, fix)] : [];
}
