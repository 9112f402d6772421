import { type CaseResult, trialsOf } from '../../model/case-result.ts';
import type { Rate } from '../../model/routing.ts';
import { type Rejection, rejection, type SearchOutcome } from '../../model/search.ts';
import { anyFired } from '../../model/trial.ts';
import type { TuneRejection, Tuning } from '../../model/tuning.ts';
import type { Split, TuneProbe } from '../../plan/probe-splits.ts';
import { rateOf } from '../../score/probe-choice.ts';
import { sampledDifference } from '../../stats/difference.ts';
import { groupBy, mean, reaches } from '../../stats/summary.ts';
import { type Attempt, Stopped, type Strategy } from '../loop.ts';
import { whyUnknown } from '../scores.ts';

const ALPHA = 0.05;

type Finding = Omit<Tuning, keyof SearchOutcome>;
type TuneAttempt = Attempt<string, TuneRejection>;

/** A probe with the share of its trials in which the skill fired. */
type FiringRate = TuneProbe & { fired: number };

/** All that a proposer may know of a wording: the training probes that it got wrong. */
export type PastAttempt = { description: string; misses: FiringRate[] };

export interface TuneSetup {
  skill: string;
  /** The current description, and its results on the training and validation probes. */
  description: string;
  current: CaseResult[];
  probes: TuneProbe[];
  rounds: number;
  /** The author's own wordings are all tried. */
  isByAuthor: boolean;
}

export function nothingFound(probes: TuneProbe[]): Finding {
  const count = (wanted: Split): number => probes.filter(({ split }) => split === wanted).length;
  const counts = { train: count('train'), validation: count('validation'), held_out: count('held-out') };
  return { probes: counts, verdict: null, reason: null, description: null, attempts: [], held_out: null };
}

/** Learns from the training probes, chooses on the validation probes, and tests the winner on the held-out ones. */
export function tuneStrategy(
  setup: TuneSetup,
): Strategy<string, TuneRejection, Finding> & { lessons(attempts: TuneAttempt[]): PastAttempt[] } {
  const { probes, rounds, isByAuthor } = setup;
  const idsOf = (isHeldOut: boolean): string[] =>
    probes.filter(({ split }) => (split === 'held-out') === isHeldOut).map(({ id }) => id);
  const current = firingRates(setup.current, 'with', setup);
  /** The current description comes first. */
  const versions = (attempts: TuneAttempt[]) =>
    [{ proposal: setup.description, rejection: null, results: setup.current }, ...attempts].map((each) => {
      const rates = firingRates(each.results, 'with', setup);
      return { ...each, rates, train: accuracy(rates, 'train'), validation: accuracy(rates, 'validation') };
    });
  const finding = (attempts: TuneAttempt[], fields: Partial<Finding> = {}): Finding => ({
    ...nothingFound(probes),
    attempts: versions(attempts).map(({ proposal, train, validation, rejection: why }, index) => ({
      description: proposal,
      source: index === 0 ? 'current' : isByAuthor ? 'author' : 'model',
      train,
      validation,
      rejection: why && {
        reason: why.reason,
        prompt: probes.find(({ id }) => id === why.case)?.prompt ?? null,
        ...(why.reason === 'invalid' && { message: why.message }),
      },
    })),
    ...fields,
  });
  return {
    rounds,
    // A wording that gets every training probe right leaves nothing to learn from.
    isDone: (attempts) => !isByAuthor && versions(attempts).some((each) => !each.rejection && each.train === 1),
    lessons: (attempts) =>
      versions(attempts).map(({ proposal, rates }) => ({
        description: proposal,
        misses: rates.filter((probe) => probe.split === 'train' && rightRate(probe) < 1),
      })),
    async assess(candidate) {
      const results = await candidate.measure(idsOf(false));
      return { results, rejection: newFalseMatch(current, firingRates(results, 'with', setup)) };
    },
    // The best on validation. Training breaks a tie, and then the earlier wins, so the current description wins a draw.
    choose(attempts) {
      const all = versions(attempts);
      const lead = (a: number | null, b: number | null): number => Math.round(((b ?? 0) - (a ?? 0)) * 1e9);
      const [best] = all
        .filter((each) => !each.rejection && keepsRecall(current, each.rates))
        .sort((a, b) => lead(a.validation, b.validation) || lead(a.train, b.train));
      return best ? all.indexOf(best) - 1 : -1;
    },
    async confirm(attempts, winner, fresh) {
      const { results, comparison, broken, cause } = await fresh(idsOf(true));
      if (cause) throw new Stopped(cause);
      const [before, after] = [firingRates(results, 'old', setup), firingRates(results, 'with', setup)];
      const taken = newFalseMatch(before, after) ?? broken;
      const tested = attempts.map((each, index) => (index === winner ? { ...each, rejection: taken } : each));
      const earlier = rightByUnit(before);
      const gaps = rightByUnit(after).map((right, index) => right - (earlier[index] ?? 0));
      const { delta, interval, sign } = sampledDifference(gaps, ALPHA);
      const held_out = {
        attempt: winner + 1,
        recall: { before: firing(before, true), after: firing(after, true) },
        false_matches: { before: firing(before, false), after: firing(after, false) },
        delta,
        interval,
      };
      // A model mostly repeats its choice for one wording and prompt, so the gain must also show with the probe as the unit.
      const isBetter = comparison?.verdict === 'better' && sign > 0;
      const isAhead = isBetter || (delta > 0 && gaps.every((gap) => reaches(gap, 0)));
      if (taken || !isAhead || !keepsRecall(before, after))
        return { finding: finding(tested, { verdict: 'none', reason: 'not-confirmed', held_out }) };
      if (!isBetter) return { finding: finding(tested, { verdict: 'inconclusive', held_out }) };
      return { finding: finding(tested, { verdict: 'better', description: attempts[winner]?.proposal, held_out }) };
    },
    withoutWinner(attempts) {
      const measured = versions(attempts).filter(({ rates }) => rates.length > 0);
      const outcomes = new Set(measured.map(({ rates }) => rates.map(({ fired }) => fired).join()));
      const isFlat = measured.length > 1 && outcomes.size === 1;
      const reason = attempts.length === 0 ? 'no-training-miss' : isFlat ? 'flat' : 'no-gain';
      return { finding: finding(attempts, { verdict: 'none', reason }) };
    },
    unfinished: finding,
  };
}

/** In the order of the probes. One trial that went unmeasured ends the search, since it could hide a false match. */
function firingRates(results: CaseResult[], arm: 'with' | 'old', { skill, probes }: TuneSetup): FiringRate[] {
  if (results.flatMap(trialsOf).some(({ failure }) => failure)) throw new Stopped(whyUnknown(results));
  const trialsById = new Map(results.map(({ id, arms }) => [id, arms[arm]?.trials]));
  return probes.flatMap((probe) => {
    const trials = trialsById.get(probe.id);
    if (!trials) return [];
    return { ...probe, fired: trials.filter(({ skills }) => anyFired(skills, [skill], true)).length / trials.length };
  });
}

/** Where the current description already fires now and then, only a rise to half of the trials is more than noise. */
function newFalseMatch(before: FiringRate[], after: FiringRate[]): Rejection<TuneRejection> | null {
  const taken = after.find(({ role, fired }, index) => {
    const earlier = before[index]?.fired ?? 0;
    return role !== 'positive' && fired > earlier && (earlier === 0 || fired >= 0.5);
  });
  return taken ? rejection(taken.role === 'sibling' ? 'takes-sibling' : 'fires-on-negative', '', taken.id) : null;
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
