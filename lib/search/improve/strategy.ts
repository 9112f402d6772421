import type { CaseResult } from '../../model/case-result.ts';
import type { Edit, Improvement, ImproveRejection, ImproveResult, Proposal, Split } from '../../model/improvement.ts';
import { rejection, type SearchOutcome } from '../../model/search.ts';
import { errorRates } from '../../score/comparison.ts';
import { estimateOf } from '../../score/estimate.ts';
import { canDecide } from '../../stats/power.ts';
import { reaches } from '../../stats/summary.ts';
import type { Assessment, Attempt, Candidate, Conclusion, FreshTrials, Strategy } from '../loop.ts';
import { meanCredit, whyUnknown } from '../scores.ts';
import { dropHolds, runsToRecheck } from './guards.ts';

/** There is one test, of one winner, so it has the whole error rate. */
const ALPHA = errorRates(1, 1).whole;

type Why = ImproveRejection['reason'];
type Finding = Omit<Improvement, keyof SearchOutcome>;
/** A string says how the reply was malformed. */
export type ImproveAttempt = Attempt<Proposal | string, Why>;

export interface ImproveSetup {
  split: Split;
  /** The current version on every case. */
  current: CaseResult[];
  rounds: number;
  /** False where the author set the number of trials. */
  mayAddRuns: boolean;
  names: Finding['names'];
  sizeWith(edits: Edit[]): Finding['size'];
}

export const NOTHING_FOUND: ImproveResult = {
  verdict: null,
  reason: null,
  edits: null,
  explanation: null,
  train: null,
  attempts: [],
  confirmation: null,
};

export function proposalOf(attempt?: ImproveAttempt): Proposal {
  return typeof attempt?.proposal === 'object' ? attempt.proposal : { edits: [], explanation: '' };
}

/** Chooses on the training cases, lets the passing ones veto, and tests the winner on the held-out ones. */
export function improveStrategy(setup: ImproveSetup): Strategy<Proposal | string, Why, Finding> {
  const { split, current, rounds, names } = setup;
  const trainScore = (results: CaseResult[]): number | null => {
    const training = results.filter(({ id }) => split.train.includes(id));
    return training.length > 0 ? meanCredit(training, 'worst') : null;
  };
  // One that does not beat the best so far is rejected.
  const best = (attempts: ImproveAttempt[]) => attempts.findLast((each) => !each.rejection);
  const finding = (attempts: ImproveAttempt[], fields: Partial<Finding> = {}): Finding => ({
    ...NOTHING_FOUND,
    train: trainScore(current),
    attempts: attempts.map((each) => ({
      ...proposalOf(each),
      train: trainScore(each.results),
      rejection: each.rejection,
      cleared: each.cleared ?? [],
    })),
    cases: split,
    names,
    size: null,
    ...fields,
  });
  return {
    rounds: split.train.length > 0 ? rounds : 0,
    isDone: (attempts) => best(attempts)?.results.every(({ verdict }) => verdict === 'PASS') ?? false,
    assess: (candidate, earlier) => assess(candidate, split, trainScore(best(earlier)?.results ?? current) ?? 0),
    choose: (attempts) => attempts.findLastIndex((each) => !each.rejection),
    async confirm(attempts, winner, fresh) {
      const { finding: tested, cause } = await confirm(setup, winner, fresh);
      const proposal = proposalOf(attempts[winner]);
      const isOffered = tested.verdict === 'better' || tested.verdict === 'inconclusive';
      const offer = isOffered && { ...proposal, size: setup.sizeWith(proposal.edits) };
      return { finding: finding(attempts, { ...tested, ...offer }), cause };
    },
    withoutWinner(attempts) {
      const reason =
        attempts.length > 0 ? 'all-rejected' : split.not_loaded.length > 0 ? 'not-loaded' : 'no-failing-case';
      // A case with no verdict may be a failing one.
      const unknown = reason === 'no-failing-case' ? current.filter(({ verdict }) => verdict === null) : [];
      const cause = unknown.length > 0 ? whyUnknown(unknown) : attempts.find((each) => each.cause)?.cause;
      return { finding: finding(attempts, cause ? {} : { verdict: 'none', reason }), cause };
    },
    unfinished: finding,
  };
}

/** The guards run only for a candidate that would lead. `lead` is the score to beat. */
async function assess(candidate: Candidate, split: Split, lead: number): Promise<Assessment<Why>> {
  const results = await candidate.measure(split.train, 'training');
  const cleared: string[] = [];
  const unmeasured = (unknown: CaseResult[]): Assessment<Why> => ({
    rejection: rejection('unmeasured', 'Too many of its trials are unknown to tell.'),
    results,
    cleared,
    cause: whyUnknown(unknown),
  });
  if (reaches(lead, meanCredit(results, 'best')))
    return { rejection: rejection('no-gain', 'It did no better on the training cases than the best so far.'), results };
  if (reaches(lead, meanCredit(results, 'worst'))) return unmeasured(results);

  const suspects = (await candidate.measure(split.guards, 'guarding'))
    .filter(({ verdict }) => verdict !== 'PASS')
    .sort((a, b) => meanCredit([a], 'best') - meanCredit([b], 'best'));
  // One at a time, the worst first, since one that holds is enough.
  for (const { id } of suspects) {
    const fresh = await candidate.compare([id], 'recheck', runsToRecheck(suspects.length));
    if (fresh.some((each) => dropHolds(each, suspects.length, 'best'))) {
      const message = 'It breaks a case that passed, and the drop held in fresh trials of both versions.';
      return { rejection: rejection('breaks-case', message, id), results: [...results, ...fresh], cleared };
    }
    if (fresh.some((each) => dropHolds(each, suspects.length, 'worst'))) return unmeasured(fresh);
    cleared.push(id);
  }
  return { rejection: null, results, cleared };
}

/** The fewest trials of each case and version at which a clean sweep would count. */
export function runsToConfirm(cases: number): number {
  for (let runs = 1; ; runs++) if (canDecide(Array(cases).fill([runs, runs]), ALPHA)) return runs;
}

async function confirm(
  { split, mayAddRuns }: ImproveSetup,
  attempt: number,
  fresh: FreshTrials,
): Promise<Conclusion<Partial<ImproveResult>>> {
  const isHeldOut = split.held_out.length > 0;
  const ids = isHeldOut ? split.held_out : split.train;
  const results = await fresh(ids, isHeldOut && mayAddRuns ? runsToConfirm(ids.length) : 1);
  const estimate = estimateOf(results, 'old', { alpha: ALPHA, minDelta: null });
  const { delta, range, interval, p_value, runs_needed } = estimate;
  const cases = results.map(({ id, arms }) => ({
    id,
    runs: arms.with.trials.length,
    before: arms.old?.score ?? null,
    after: arms.with.score,
  }));
  const confirmation = { attempt, held_out: isHeldOut, cases, delta, interval, p_value, runs_needed };

  // Like the test's verdict, that there is a gain at all must stand whatever the unknown trials would have scored.
  const [least, most] = range ?? [delta ?? -1, delta ?? 1];
  if (most <= 0) return { finding: { verdict: 'none', reason: 'not-confirmed', confirmation } };
  if (least > 0 && (estimate.verdict !== null || !isHeldOut))
    return {
      finding: { verdict: isHeldOut && estimate.verdict === 'better' ? 'better' : 'inconclusive', confirmation },
    };
  const cause = whyUnknown(results);
  const span = [least, most].map((end) => Math.round(end * 100)).join(' to ');
  const message = `Some fresh trials are unknown, so the change could be anything from ${span} points. ${cause.message}`;
  return { finding: { confirmation }, cause: { ...cause, message } };
}
