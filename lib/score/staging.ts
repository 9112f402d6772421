// What staged trials show of a run's cases, and which of them get more. `stats/staging.ts` has the procedure.

import type { ArmResult, CaseResult, TrialResult } from '../model/case-result.ts';
import { type Decision, isEdited, type Loss, type Staging, shardKey } from '../model/comparison.ts';
import { doubtOf, type Group, groupsOf, MOST_TRIALS, nextRound, type Sample, type Sign } from '../stats/staging.ts';
import { average, groupBy, mean } from '../stats/summary.ts';
import { shardFor } from '../system/hash.ts';
import { scoresOf, sharedIds, skillKey } from './pairs.ts';
import { type Extreme, isUnknown, scoreAt } from './unknown.ts';

export type StagedDecision = Decision & { staging: Staging };

interface CaseSample extends Sample {
  result: CaseResult;
  /** The trials that stand in both arms, and those that each has to itself. */
  shared: number;
  own: { with: TrialResult[]; old: TrialResult[] };
}

export type CaseGroup = Group<CaseSample>;

/** Trials that a stop kept from starting say nothing of those that were made before them. */
function started(trials: TrialResult[] = []): TrialResult[] {
  return trials.slice(0, Math.max(1, trials.findLastIndex(({ failure }) => failure?.kind !== 'not-run') + 1));
}

function scoresAt(trials: TrialResult[], extreme: Extreme, size: number): number[] {
  const scores = trials.map((trial) => scoreAt(trial, extreme));
  while (scores.length < size) scores.push(extreme === 'best' ? 1 : 0);
  return scores;
}

/** Null where the edit does not reach the case. `due` is the trials that its arms will have, if some are running. */
function sampleOf(result: CaseResult, due?: Counts): CaseSample | null {
  const [now, before] = [started(result.arms.with.trials), started(result.arms.old?.trials)];
  const ids = sharedIds(now, before);
  const own = { with: now.filter(({ id }) => !ids.has(id)), old: before.filter(({ id }) => !ids.has(id)) };
  const sizes = { with: (due?.with ?? 0) - ids.size, old: (due?.old ?? 0) - ids.size };
  const best = { treated: scoresAt(own.with, 'best', sizes.with), control: scoresAt(own.old, 'worst', sizes.old) };
  if (best.treated.length === 0 || best.control.length === 0) return null;
  const worst =
    due || own.with.some(isUnknown) || own.old.some(isUnknown)
      ? { treated: scoresAt(own.with, 'worst', sizes.with), control: scoresAt(own.old, 'best', sizes.old) }
      : best;
  return { result, skill: skillKey(result), shared: ids.size, own, best, worst, isPending: due !== undefined };
}

/** Cases with the same key are staged together, and apart from all others: so no other skill blunts an edited one's test. */
function familyKey(result: CaseResult, staging: Staging): string {
  return `${isEdited(result, staging)} ${staging.shards > 1 ? shardFor(shardKey(result), staging.shards) : 1}`;
}

export interface Counts {
  with: number;
  old: number;
}

export function stagedGroups(
  results: CaseResult[],
  { staging, min_delta, looks, models = 1 }: StagedDecision,
  running: ReadonlyMap<string, Counts> = new Map(),
): CaseGroup[] {
  const samples = results.flatMap((each) => (each.arms.old && sampleOf(each, running.get(each.id))) || []);
  const tested = staging.edited.filter(({ has_case }) => has_case).length;
  return groupBy(samples, ({ result }) => familyKey(result, staging)).flatMap((family) => {
    const isOwn = isEdited(family[0].result, staging);
    const shards = isOwn ? Math.min(staging.shards, Math.max(1, tested)) : staging.shards;
    const isMain = isOwn || tested === 0;
    // Skills that nobody edited are only watched, and `--min-delta` looks at every group more often.
    const shares = models * shards * (isMain ? 1 : 2) * (min_delta === null || looks === 1 ? 1 : 2);
    return groupsOf(family, { isMain, shares, isOneLook: looks === 1 });
  });
}

export function mostTrials({ max_runs }: Decision): number {
  return max_runs ?? MOST_TRIALS.case;
}

/**
 * By id, the trials that the cases which lean should have in each arm after the next round. `running` has the counts
 * that unfinished cases are due, and then the answer holds however their trials turn out.
 */
export function leaningCases(
  results: CaseResult[],
  decision: StagedDecision,
  running?: ReadonlyMap<string, Counts>,
): Map<string, number> {
  const most = mostTrials(decision);
  const wanted = nextRound(stagedGroups(results, decision, running), most);
  return new Map([...wanted].map(([{ result, shared }, trials]) => [result.id, Math.min(most, shared + trials)]));
}

/** The same cases with only the rounds that all of their family among them had. More would favour the losers' later luck. */
export function commonRounds(cases: CaseResult[], staging: Staging): CaseResult[] {
  const samples = cases.flatMap((each) => sampleOf(each) ?? []);
  const cut = groupBy(samples, ({ result }) => familyKey(result, staging)).flatMap((family) => {
    const fewest = (arm: keyof Counts): number => Math.min(...family.map(({ own }) => own[arm].length));
    const counts = { with: fewest('with'), old: fewest('old') };
    return family.map(({ result, own }) => {
      const first = (name: keyof Counts): ArmResult => {
        const arm = result.arms[name] ?? result.arms.with;
        const later = new Set(own[name].slice(counts[name]));
        const trials = started(arm.trials).filter((trial) => !later.has(trial));
        const measured = scoresOf(trials).length;
        return { ...arm, trials, measured, errors: trials.length - measured };
      };
      return [result, { ...result, arms: { with: first('with'), old: first('old') } }] as const;
    });
  });
  const byCase = new Map(cut);
  return cases.map((each) => byCase.get(each) ?? each);
}

/**
 * The verdict on some cases together. It is their group's, where they are one. Otherwise their own test may name a
 * difference only if a group among them has proved it, so that no line of a report spends any more error rate.
 */
export function verdictRule(cases: CaseResult[], groups: CaseGroup[]): (own: Sign, extreme: Extreme) => Sign {
  const ids = new Set(cases.flatMap((each) => (sampleOf(each) ? each.id : [])));
  const isAmong = ({ result }: CaseSample): boolean => ids.has(result.id);
  const near = groups.filter(({ members }) => members.some(isAmong));
  const same = near.find(({ members }) => members.length === ids.size && members.every(isAmong));
  return (own, extreme) => {
    if (same?.sign) return same.sign;
    if (extreme === 'worst' && same && doubtOf(same) === 'unknown') return -1;
    if (extreme === 'best' && same?.mayBeBetter) return 1;
    return near.some(({ sign }) => sign === own) ? own : 0;
  };
}

/** What is proven worse or in doubt, the smallest groups first. A group is left out if a smaller one says as much. */
export function lossesOf(groups: CaseGroup[], staging: Staging): Loss[] {
  const told = { proven: new Set<CaseSample>(), suspected: new Set<CaseSample>(), unknown: new Set<CaseSample>() };
  return groups
    .toSorted((a, b) => a.members.length - b.members.length)
    .flatMap((group) => {
      const { members, sign, trials } = group;
      const state = sign < 0 ? 'proven' : doubtOf(group);
      if (!state) return [];
      const untold = members.filter((each) => !told[state].has(each));
      // One that is proven still says more while another of its cases scores lower.
      const isLower = ({ best }: CaseSample): boolean => average(best.treated) < average(best.control);
      if (untold.length < members.length && !(state === 'proven' && untold.some(isLower))) return [];
      for (const each of members) told[state].add(each);
      const cases = commonRounds(
        members.map(({ result }) => result),
        staging,
      );
      const scoreOf = (arm: keyof Counts): number | null =>
        mean(cases.flatMap(({ arms }) => mean(scoresOf(arms[arm]?.trials ?? [])) ?? []));
      return { state, cases: cases.map(({ id }) => id), trials, with: scoreOf('with'), baseline: scoreOf('old') };
    });
}

/** The edited skills and agents that no case is about, and that no trial used. */
export function untestedEdits(results: CaseResult[], { edited }: Staging): Staging['edited'] {
  const uses = ({ target, name }: Staging['edited'][number], each: CaseResult): boolean =>
    each.target === target &&
    [each.subject.name, ...each.exercised.skills, ...each.exercised.agents].includes(name) &&
    sampleOf(each) !== null;
  return edited.filter((part) => !part.has_case && !results.some((each) => uses(part, each)));
}
