// With one vote, the judge is asked again only where the trials of one case and arm disagree on a criterion.

import type { Verdict } from '../model/grader.ts';
import { isLasting, settle } from './judge.ts';

/** One trial's first vote on a criterion, and the way to its second and third. */
export interface Ballot {
  first: Verdict;
  again(vote: number): Promise<Verdict>;
}

export function areSplit(verdicts: Verdict[]): boolean {
  return new Set(verdicts.map(({ result }) => result)).size > 1;
}

/**
 * The verdicts on one criterion of a case, by arm and trial. Those outside their arm's majority get the best of three.
 * If an arm's trials still disagree, every trial of every arm gets it. To check only the minority would pull each arm
 * towards its own majority, and make equal arms look different.
 */
export async function withMoreVotes(arms: Ballot[][]): Promise<Verdict[][]> {
  const forAll = (verdictOf: (ballot: Ballot, arm: Ballot[]) => Verdict | Promise<Verdict>): Promise<Verdict[][]> =>
    Promise.all(arms.map((arm) => Promise.all(arm.map((ballot) => verdictOf(ballot, arm)))));
  const doubted = new Map(
    arms.flatMap((arm) => arm.filter((ballot) => !inMajority(ballot, arm))).map((each) => [each, bestOfThree(each)]),
  );
  const checked = await forAll((ballot) => doubted.get(ballot) ?? ballot.first);
  const isOpen = checked.some((arm) => areSplit(arm.filter(({ result }) => result !== 'error')));
  return isOpen ? forAll((ballot) => doubted.get(ballot) ?? bestOfThree(ballot)) : checked;
}

function inMajority({ first }: Ballot, arm: Ballot[]): boolean {
  return 2 * arm.filter((each) => each.first.result === first.result).length > arm.length;
}

async function bestOfThree({ first, again }: Ballot): Promise<Verdict> {
  const votes = [first];
  while (votes.length === 1 || (votes.length === 2 && areSplit(votes))) {
    const vote = await again(votes.length + 1);
    if (!isLasting(vote)) return vote;
    votes.push(vote);
  }
  return settle(votes);
}
