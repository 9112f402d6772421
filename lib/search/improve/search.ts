import type { CaseResult } from '../../model/case-result.ts';
import {
  type Confirmation,
  type ImproveAttempt,
  type ImproveResult,
  type Proposal,
  type Rejection,
  rejection,
  type Split,
} from '../../model/improvement.ts';
import type { Cause, SearchVerdict } from '../../model/search.ts';
import { errorRates } from '../../score/comparison.ts';
import { estimateOf } from '../../score/estimate.ts';
import { canDecide } from '../../stats/power.ts';
import { reaches } from '../../stats/summary.ts';
import { dropHolds, runsToRecheck } from './guards.ts';
import { meanCredit, whyUnknown } from './scores.ts';

/** There is one test, of one winner, so it has the whole error rate. */
const ALPHA = errorRates(1, 1).whole;

/** Ends a search that cannot go on. What it has paid for is kept for `--resume`. */
export class Stopped extends Error {
  readonly why: Cause;

  constructor(why: Cause) {
    super(why.message);
    this.why = why;
  }
}

/** An edited skill that passed the checks by code. Its methods throw `Stopped`. */
export interface Candidate {
  /** Equal for equal text. */
  id: string;
  measure(ids: string[], purpose: 'training' | 'guarding'): Promise<CaseResult[]>;
  /** With the current version as the `old` arm, in trials that serve this purpose alone. */
  compare(ids: string[], purpose: 'recheck' | 'confirmation', leastRuns: number): Promise<CaseResult[]>;
}

/** An earlier attempt, with the results that the proposer may learn from. */
export interface PastAttempt {
  attempt: ImproveAttempt;
  results: CaseResult[];
}

export interface Search {
  split: Split;
  /** The current version on every case. */
  current: CaseResult[];
  rounds: number;
  /** False where the author set the number of trials. */
  mayAddRuns: boolean;
  /** A string says how the reply was malformed. */
  propose(round: number, lessons: PastAttempt[]): Promise<Proposal | string>;
  prepare(proposal: Proposal): Candidate | Rejection;
}

export interface Searched {
  finding: ImproveResult;
  cause: Cause | null;
}

interface Tried extends PastAttempt {
  candidate?: Candidate;
  cause?: Cause;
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

/** Chooses on the training cases, lets the passing ones veto, and only then tests the winner on the held-out ones. */
export async function search(given: Search): Promise<Searched> {
  const { split, current } = given;
  if (split.train.length === 0) return withNothingToFix(given);
  const training = current.filter(({ id }) => split.train.includes(id));
  const train = meanCredit(training, 'worst');
  const tried: Tried[] = [];
  const ending = (fields: Partial<ImproveResult>, cause: Cause | null = null): Searched => ({
    finding: { ...NOTHING_FOUND, train, attempts: tried.map(({ attempt }) => attempt), ...fields },
    cause,
  });
  try {
    let best: Tried | undefined;
    for (let round = 0; round < given.rounds && !best?.results.every(({ verdict }) => verdict === 'PASS'); round++) {
      const next = await attempt(given, await given.propose(round, tried), tried, best?.attempt.train ?? train);
      tried.push(next);
      if (!next.attempt.rejection) best = next;
    }
    if (!best?.candidate) {
      const cause = tried.find((each) => each.cause)?.cause;
      return cause ? ending({}, cause) : ending({ verdict: 'none', reason: 'all-rejected' });
    }
    const { verdict, cause, confirmation } = await confirm(given, best.candidate, tried.indexOf(best));
    if (verdict === null) return ending({ confirmation }, cause);
    if (verdict === 'none') return ending({ verdict, reason: 'not-confirmed', confirmation });
    return ending({ verdict, confirmation, edits: best.attempt.edits, explanation: best.attempt.explanation });
  } catch (error) {
    if (error instanceof Stopped) return ending({}, error.why);
    throw error;
  }
}

function withNothingToFix({ split, current }: Search): Searched {
  // A case with no verdict may be a failing one.
  const unknown = current.filter(({ verdict }) => verdict === null);
  if (unknown.length > 0 && split.not_loaded.length === 0)
    return { finding: NOTHING_FOUND, cause: whyUnknown(unknown) };
  const reason = split.not_loaded.length > 0 ? 'not-loaded' : 'no-failing-case';
  return { finding: { ...NOTHING_FOUND, verdict: 'none', reason }, cause: null };
}

/** The cheap checks come first, and the guards run only for a candidate that would lead. `lead` is the score to beat. */
async function attempt(given: Search, proposal: Proposal | string, earlier: Tried[], lead: number): Promise<Tried> {
  const untried = (why: Rejection): Tried => {
    const { edits, explanation } = typeof proposal === 'string' ? { edits: [], explanation: '' } : proposal;
    return { attempt: { edits, explanation, train: null, rejection: why, cleared: [] }, results: [] };
  };
  if (typeof proposal === 'string') return untried(rejection('malformed', `The proposal is malformed: ${proposal}.`));
  const candidate = given.prepare(proposal);
  if ('reason' in candidate) return untried(candidate);
  if (earlier.some((each) => each.candidate?.id === candidate.id))
    return untried(rejection('repeated', 'It was tried already.'));

  const results = await candidate.measure(given.split.train, 'training');
  const train = meanCredit(results, 'worst');
  const cleared: string[] = [];
  const ending = (why: Rejection | null, more: Partial<Tried> = {}): Tried => ({
    attempt: { ...proposal, train, rejection: why, cleared },
    results,
    candidate,
    ...more,
  });
  const unmeasured = (unknown: CaseResult[]): Tried =>
    ending(rejection('unmeasured', 'Too many of its trials are unknown to tell.'), { cause: whyUnknown(unknown) });
  if (reaches(lead, meanCredit(results, 'best')))
    return ending(rejection('no-gain', 'It did no better on the training cases than the best so far.'));
  if (reaches(lead, train)) return unmeasured(results);

  const suspects = (await candidate.measure(given.split.guards, 'guarding'))
    .filter(({ verdict }) => verdict !== 'PASS')
    .sort((a, b) => meanCredit([a], 'best') - meanCredit([b], 'best'));
  // One at a time, the worst first, since one that holds is enough.
  for (const { id } of suspects) {
    const fresh = await candidate.compare([id], 'recheck', runsToRecheck(suspects.length));
    if (fresh.some((each) => dropHolds(each, suspects.length, 'best'))) {
      const message = 'It breaks a case that passed, and the drop held in fresh trials of both versions.';
      return ending(rejection('breaks-case', message, id), { results: [...results, ...fresh] });
    }
    if (fresh.some((each) => dropHolds(each, suspects.length, 'worst'))) return unmeasured(fresh);
    cleared.push(id);
  }
  return ending(null);
}

/** The fewest trials of each case and version at which a clean sweep would count. */
export function runsToConfirm(cases: number): number {
  for (let runs = 1; ; runs++) if (canDecide(Array(cases).fill([runs, runs]), ALPHA)) return runs;
}

async function confirm(
  { split, mayAddRuns }: Search,
  winner: Candidate,
  index: number,
): Promise<{ verdict: SearchVerdict; cause: Cause | null; confirmation: Confirmation }> {
  const isHeldOut = split.held_out.length > 0;
  const ids = isHeldOut ? split.held_out : split.train;
  const results = await winner.compare(ids, 'confirmation', isHeldOut && mayAddRuns ? runsToConfirm(ids.length) : 1);
  const estimate = estimateOf(results, 'old', { alpha: ALPHA, minDelta: null });
  const { delta, range, interval, p_value, runs_needed } = estimate;
  const cases = results.map(({ id, arms }) => ({
    id,
    runs: arms.with.trials.length,
    before: arms.old?.score ?? null,
    after: arms.with.score,
  }));
  const confirmation = { attempt: index, held_out: isHeldOut, cases, delta, interval, p_value, runs_needed };

  // Like the test's verdict, that there is a gain at all must stand whatever the unknown trials would have scored.
  const [least, most] = range ?? [delta ?? -1, delta ?? 1];
  if (most <= 0) return { verdict: 'none', cause: null, confirmation };
  if (least > 0 && (estimate.verdict !== null || !isHeldOut))
    return {
      verdict: isHeldOut && estimate.verdict === 'better' ? 'better' : 'inconclusive',
      cause: null,
      confirmation,
    };
  const cause = whyUnknown(results);
  const span = [least, most].map((end) => Math.round(end * 100)).join(' to ');
  const message = `Some fresh trials are unknown, so the change could be anything from ${span} points. ${cause.message}`;
  return { verdict: null, cause: { ...cause, message }, confirmation };
}
