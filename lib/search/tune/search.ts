import type { Rate } from '../../model/routing.ts';
import type { Attempt, SearchResult } from '../../model/tuning.ts';
import type { Split, TuneProbe } from '../../plan/probe-splits.ts';
import { rateOf } from '../../score/probe-choice.ts';
import { sampledDifference } from '../../stats/difference.ts';
import { groupBy, mean, reaches } from '../../stats/summary.ts';

const ALPHA = 0.05;

/** A probe with the share of its trials in which the skill fired. */
export type FiringRate = TuneProbe & { fired: number };

/** All that a proposer may know: wordings so far, each with the training probes that it got wrong. */
export type PastAttempt = { description: string; misses: FiringRate[] };

export interface Search {
  current: string;
  probes: TuneProbe[];
  /** The author's wordings; with none, `rounds` are asked for. */
  candidates: string[];
  rounds: number;
  /** Why a wording need not be tried. */
  objection(description: string): 'too-long' | 'unusable' | null;
  /** In the order given. Null if any trial went unmeasured, which ends the search. */
  measure(description: string, probes: TuneProbe[]): Promise<FiringRate[] | null>;
  propose(round: number, lessons: PastAttempt[]): Promise<string | null>;
}

interface Tried {
  attempt: Attempt;
  /** On the training and validation probes; empty if it was not tried. */
  results: FiringRate[];
}

/** Learns from the training probes, chooses on the validation probes, and only then touches the held-out ones. */
export async function search(given: Search): Promise<SearchResult> {
  const tried: Tried[] = [];
  const finding = (fields: Partial<SearchResult>): SearchResult => ({
    verdict: 'none',
    reason: null,
    description: null,
    attempts: tried.map(({ attempt }) => attempt),
    held_out: null,
    ...fields,
  });
  if (!(await explore(given, tried))) return finding({ verdict: null });
  const best = choose(tried);
  if (!best) return finding({ reason: whyNone(tried) });

  const { description } = best.attempt;
  const heldOut = given.probes.filter(({ split }) => split === 'held-out');
  const before = await given.measure(given.current, heldOut);
  const after = before && (await given.measure(description, heldOut));
  if (!before || !after) return finding({ verdict: null });
  best.attempt.rejection = newFalseMatch(before, after);
  const earlier = rightByUnit(before);
  const gaps = rightByUnit(after).map((right, index) => right - (earlier[index] ?? 0));
  const { delta, interval, sign } = sampledDifference(gaps, ALPHA);
  const held_out = {
    attempt: tried.indexOf(best),
    recall: { before: firing(before, true), after: firing(after, true) },
    false_matches: { before: firing(before, false), after: firing(after, false) },
    delta,
    interval,
  };
  // A gain that chance could explain is offered only if no probe got worse.
  const isAhead = sign > 0 || (delta > 0 && gaps.every((gap) => reaches(gap, 0)));
  if (best.attempt.rejection || !isAhead || !keepsRecall(before, after))
    return finding({ reason: 'not-confirmed', held_out });
  return finding({ verdict: sign > 0 ? 'better' : 'inconclusive', description, held_out });
}

/** Tries the current description and then each candidate. False if it could not finish. */
async function explore(given: Search, tried: Tried[]): Promise<boolean> {
  const probes = given.probes.filter(({ split }) => split !== 'held-out');
  const attempt = async (description: string, source: Attempt['source']): Promise<boolean> => {
    const [current] = tried;
    const isRepeat = tried.some((each) => each.attempt.description === description);
    const reason = current && (isRepeat ? 'repeated' : given.objection(description));
    const results = reason ? [] : await given.measure(description, probes);
    if (!results) return false;
    const rejection: Attempt['rejection'] = reason
      ? { reason, prompt: null }
      : current
        ? newFalseMatch(current.results, results)
        : null;
    const [train, validation] = [accuracy(results, 'train'), accuracy(results, 'validation')];
    tried.push({ attempt: { description, source, train, validation, rejection }, results });
    return true;
  };
  if (!(await attempt(given.current, 'current'))) return false;
  for (const candidate of given.candidates) if (!(await attempt(candidate, 'author'))) return false;
  for (let round = 0; given.candidates.length === 0 && round < given.rounds; round++) {
    // A wording that gets every training probe right leaves nothing to learn from.
    if (tried.some((each) => !each.attempt.rejection && each.attempt.train === 1)) break;
    const proposal = await given.propose(round, tried.map(describeAttempt));
    if (proposal === null || !(await attempt(proposal, 'model'))) return false;
  }
  return true;
}

function describeAttempt({ attempt: { description }, results }: Tried): PastAttempt {
  return { description, misses: results.filter((probe) => probe.split === 'train' && rightRate(probe) < 1) };
}

/** The best on validation. Training breaks a tie, and then the earlier wins, so the current description wins a draw. */
function choose([current, ...candidates]: Tried[]): Tried | null {
  if (!current) return null;
  const lead = (a: Tried, b: Tried, split: 'train' | 'validation'): number =>
    Math.round(((b.attempt[split] ?? 0) - (a.attempt[split] ?? 0)) * 1e9);
  const eligible = candidates.filter((each) => !each.attempt.rejection && keepsRecall(current.results, each.results));
  const [best] = [current, ...eligible].sort((a, b) => lead(a, b, 'validation') || lead(a, b, 'train'));
  return best && best !== current ? best : null;
}

function whyNone(tried: Tried[]): SearchResult['reason'] {
  if (tried.length === 1) return 'no-training-miss';
  const measured = tried.filter(({ results }) => results.length > 0);
  const outcomes = new Set(measured.map(({ results }) => results.map(({ fired }) => fired).join()));
  return measured.length > 1 && outcomes.size === 1 ? 'flat' : 'no-gain';
}

/** Where the current description already fires now and then, only a rise to half of the trials is more than noise. */
function newFalseMatch(before: FiringRate[], after: FiringRate[]): Attempt['rejection'] {
  const taken = after.find(({ role, fired }, index) => {
    const earlier = before[index]?.fired ?? 0;
    return role !== 'positive' && fired > earlier && (earlier === 0 || fired >= 0.5);
  });
  return taken
    ? { reason: taken.role === 'sibling' ? 'takes-sibling' : 'fires-on-negative', prompt: taken.prompt }
    : null;
}

function keepsRecall(before: FiringRate[], after: FiringRate[]): boolean {
  return reaches(firing(after, true).rate ?? 0, firing(before, true).rate ?? 0);
}

function rightRate({ role, fired }: FiringRate): number {
  return role === 'positive' ? fired : 1 - fired;
}

function rightByUnit(results: FiringRate[]): number[] {
  return groupBy(results, ({ unit }) => unit).map((twins) => mean(twins.map(rightRate)) ?? 0);
}

function accuracy(results: FiringRate[], split: Split): number | null {
  return mean(rightByUnit(results.filter((probe) => probe.split === split)));
}

function firing(results: FiringRate[], wanted: boolean): Rate {
  const probes = results.filter(({ role }) => (role === 'positive') === wanted);
  return rateOf(
    groupBy(probes, ({ unit }) => unit).map((twins) => twins.map(({ fired }) => ({ hits: fired, weight: 1 }))),
  );
}
