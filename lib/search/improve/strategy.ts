import type { CaseResult } from '../../model/case-result.ts';
import type { Edit, Improvement, ImproveRejection, ImproveResult, Proposal, Split } from '../../model/improvement.ts';
import { rejection, type SearchOutcome } from '../../model/search.ts';
import { scoresOf } from '../../score/pairs.ts';
import { MOST_TRIALS } from '../../stats/staging.ts';
import { mean, reaches } from '../../stats/summary.ts';
import { failedGate, type Judgement } from '../judgement.ts';
import type { Assessment, Attempt, Candidate, Conclusion, FreshTrials, Strategy } from '../loop.ts';
import { meanCredit, whyUnknown } from '../scores.ts';

/** After one trial each, a real fix too often shows no lean, and its proof would end there. */
export const FIRST_PROOF_RUNS = 2;

type Why = ImproveRejection['reason'];
type Finding = Omit<Improvement, keyof SearchOutcome>;
/** A string says how the reply was malformed. */
export type ImproveAttempt = Attempt<Proposal | string, Why>;

export interface ImproveSetup {
  split: Split;
  /** The current version on every case. */
  current: CaseResult[];
  rounds: number;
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

/** Chooses on the training cases, lets the others veto, and tests the winner on the held-out ones. */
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
    assess: (candidate, earlier) => assess(candidate, setup, trainScore(best(earlier)?.results ?? current) ?? 0),
    choose: (attempts) => attempts.findLastIndex((each) => !each.rejection),
    async confirm(attempts, winner, fresh) {
      const isHeldOut = split.held_out.length > 0;
      const judged = await prove(isHeldOut ? split.held_out : split.train, fresh);
      const { broken, cause, comparison } = judged;
      const tested = attempts.map((each, index) => (index === winner ? { ...each, rejection: broken } : each));
      const conclude = (fields: Partial<Finding>): Conclusion<Finding> => ({
        finding: finding(tested, { confirmation: confirmationOf(judged, winner, isHeldOut), ...fields }),
        compared: judged.staged,
        cause,
      });
      if (cause) return conclude({});
      if (broken || (comparison?.delta ?? 0) <= 0) return conclude({ verdict: 'none', reason: 'not-confirmed' });
      if (comparison?.verdict !== 'better') return conclude({ verdict: 'inconclusive' });
      // The fix of an only case is on offer, but says nothing of a task that the proposer did not see.
      const proposal = proposalOf(attempts[winner]);
      return conclude({
        verdict: isHeldOut ? 'better' : 'inconclusive',
        ...proposal,
        size: setup.sizeWith(proposal.edits),
      });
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

/** Only a candidate that would lead is compared on the other cases. `lead` is the score to beat. */
async function assess(candidate: Candidate, { split, current }: ImproveSetup, lead: number): Promise<Assessment<Why>> {
  const results = await candidate.measure(split.train);
  const unmeasured = rejection('unmeasured', 'Too many of its trials are unknown to tell.');
  const before = new Map(current.map((each) => [each.id, each]));
  const failed = failedGate(
    results.map((each) => ({ ...each, arms: { ...each.arms, old: before.get(each.id)?.arms.with } })),
  );
  if (failed) return { rejection: failed, results };
  if (reaches(lead, meanCredit(results, 'best')))
    return { rejection: rejection('no-gain', 'It did no better on the training cases than the best so far.'), results };
  if (reaches(lead, meanCredit(results, 'worst')))
    return { rejection: unmeasured, results, cause: whyUnknown(results) };

  // A gain on some training cases may hide a loss on another. The held-out cases are watched in the confirmation.
  const held = results.filter((each) =>
    reaches(meanCredit([each], 'worst'), meanCredit([before.get(each.id) ?? each], 'worst')),
  );
  const settled = new Set([...split.held_out, ...held.map(({ id }) => id)]);
  const watched = current.flatMap(({ id, verdict }) => (verdict === null || settled.has(id) ? [] : id));
  const { broken, cause, comparison, results: fresh } = await candidate.compare(watched, 'guarding');
  if (broken)
    return {
      rejection: broken,
      results: [...results, ...fresh.filter(({ id }) => id === broken.case && !split.train.includes(id))],
    };
  if (cause) return { rejection: unmeasured, results, cause };
  return { rejection: null, results, cleared: comparison?.worse_cases.map(({ id }) => id) };
}

/** On one or two cases a group's rounds prove only a gain that is nearly flawless, so it is followed as far as a loss would be. */
async function prove(ids: string[], fresh: FreshTrials): Promise<Judgement> {
  const judged = await fresh(ids, { leastRuns: FIRST_PROOF_RUNS });
  const { results, comparison, broken } = judged;
  const isCutShort = ids.length <= 2 && results[0]?.arms.with.trials.length === MOST_TRIALS.group;
  const isOpen = !broken && comparison?.verdict === 'inconclusive' && (comparison.delta ?? 0) > 0;
  return isCutShort && isOpen ? fresh(ids, { leastRuns: MOST_TRIALS.case }) : judged;
}

function confirmationOf(
  { results, comparison }: Judgement,
  attempt: number,
  held_out: boolean,
): Finding['confirmation'] {
  const { delta = null, interval = null, p_value = null } = comparison ?? {};
  const cases = results.map(({ id, arms }) => ({
    id,
    runs: arms.with.trials.length,
    before: mean(scoresOf(arms.old?.trials ?? [])),
    after: mean(scoresOf(arms.with.trials)),
  }));
  return { attempt, held_out, cases, delta, interval, p_value, runs_needed: null };
}
