// The one loop under every search. It is given its trials and proposals, so simulations run it too.

import type { CaseResult } from '../model/case-result.ts';
import { type Cause, type Rejection, rejection } from '../model/search.ts';
import type { Judgement } from './judgement.ts';

/** Ends a search that cannot go on. What it has paid for is kept for `--resume`. */
export class Stopped extends Error {
  readonly why: Cause;

  constructor(why: Cause) {
    super(why.message);
    this.why = why;
  }
}

/** At least so many trials of one version on these cases. It throws `Stopped`. */
export type Trials = (ids: string[], runs: number) => Promise<CaseResult[]>;

/** An edited skill that passed the checks by code. Its methods throw `Stopped`. */
export interface Candidate {
  /** Equal for equal text. */
  id: string;
  /** Each purpose has trials of its own. By default a case gets its usual number. */
  measure(ids: string[], purpose?: string, runs?: number): Promise<CaseResult[]>;
  /** Judges it against the current version, in staged trials that serve this purpose alone. */
  compare(ids: string[], purpose: 'guarding' | 'confirmation', rules?: StagingRules): Promise<Judgement>;
}

/** What `--runs` would ask of `evaluate --against`. */
export interface StagingRules {
  leastRuns?: number;
}

export interface Assessment<Why> {
  rejection: Rejection<Why | 'repeated' | 'invalid'> | null;
  /** Empty if it was not tried. */
  results: CaseResult[];
  /** The cases that scored lower with it, by no more than chance explains. */
  cleared?: string[];
  /** Why its trials could not tell. */
  cause?: Cause;
}

export interface Attempt<Proposal, Why> extends Assessment<Why> {
  proposal: Proposal;
  candidate?: Candidate;
}

export interface Conclusion<Finding> {
  finding: Finding;
  /** The cases that decided, with the winner as `with` and the current version as `old`. The page shows their trials. */
  compared?: CaseResult[];
  /** Why there is no verdict. */
  cause?: Cause;
}

/** Judges the winner in trials that played no part in choosing it. */
export type FreshTrials = (ids: string[], rules?: StagingRules) => Promise<Judgement>;

/** The decisions of one kind of search. What counts as a win, and the test that shows it, are its own. */
export interface Strategy<Proposal, Why, Finding, Attempts = Attempt<Proposal, Why>[]> {
  rounds: number;
  /** Its proposals follow from the trials alone. So they are not stored, and one may be tried twice. */
  isDerived?: true;
  isDone(attempts: Attempts): boolean;
  assess(candidate: Candidate, earlier: Attempts): Promise<Assessment<Why>>;
  /** The winner's index, or -1. */
  choose(attempts: Attempts): number;
  confirm(attempts: Attempts, winner: number, fresh: FreshTrials): Promise<Conclusion<Finding>>;
  withoutWinner(attempts: Attempts): Conclusion<Finding>;
  /** What has been found so far, with no verdict. */
  unfinished(attempts: Attempts): Finding;
}

export interface CandidateSource<Proposal, Why> {
  propose(earlier: Attempt<Proposal, Why>[]): Promise<Proposal>;
  prepare(proposal: Proposal): Candidate | Rejection<Why | 'repeated' | 'invalid'>;
}

/** Tries a proposal in each round, and only then tests the winner. */
export async function searchLoop<Proposal, Why, Finding>(
  strategy: Strategy<Proposal, Why, Finding>,
  { propose, prepare }: CandidateSource<Proposal, Why>,
): Promise<Conclusion<Finding>> {
  const attempts: Attempt<Proposal, Why>[] = [];
  try {
    while (attempts.length < strategy.rounds && !strategy.isDone(attempts)) {
      const proposal = await propose(attempts);
      const candidate = prepare(proposal);
      if ('reason' in candidate) attempts.push({ proposal, rejection: candidate, results: [] });
      else if (!strategy.isDerived && attempts.some((each) => each.candidate?.id === candidate.id))
        attempts.push({ proposal, rejection: rejection('repeated', 'It was tried already.'), results: [] });
      else attempts.push({ proposal, candidate, ...(await strategy.assess(candidate, attempts)) });
    }
    const index = strategy.choose(attempts);
    const winner = attempts[index]?.candidate;
    if (!winner) return strategy.withoutWinner(attempts);
    return await strategy.confirm(attempts, index, (ids, rules) => winner.compare(ids, 'confirmation', rules));
  } catch (error) {
    if (error instanceof Stopped) return { finding: strategy.unfinished(attempts), cause: error.why };
    throw error;
  }
}
