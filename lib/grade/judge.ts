import type { Result, Verdict } from '../model/grader.ts';
import type { Hearing } from './ballot.ts';
import type { Exhibit } from './exhibits.ts';
import { readEvidence } from './long-evidence.ts';

const RANK: Result[] = ['fail', 'partial', 'pass'];

/** One verdict for each grader, in order, by the majority of the judge's votes. */
export async function judgeAll(hearing: Hearing, exhibits: Exhibit[]): Promise<Verdict[]> {
  const { judge, graders } = hearing;
  const ballots: Verdict[][] = [];
  const majority = Math.floor(judge.votes / 2) + 1;
  const votesFor = (index: number): Verdict[] => ballots.flatMap((ballot) => ballot[index] ?? []);
  // As many votes go out together as could settle every criterion, and no more.
  for (;;) {
    const lacking = graders.map((_, index) => majority - largestAgreement(votesFor(index)));
    const count = Math.min(Math.max(...lacking), judge.votes - ballots.length);
    if (count <= 0) return graders.map((_, index) => settle(votesFor(index)));
    for (const ballot of await Promise.all(Array.from({ length: count }, () => readEvidence(hearing, exhibits)))) {
      if ('error' in ballot) return graders.map(() => ({ result: 'error', explanation: ballot.error }));
      ballots.push(ballot.verdicts);
    }
  }
}

function largestAgreement(votes: Verdict[]): number {
  return Math.max(...RANK.map((result) => votes.filter((each) => each.result === result).length));
}

/** The median vote, which is the majority's where there is one. A tie goes to the lower. */
function settle(votes: Verdict[]): Verdict {
  const median = votes.toSorted((a, b) => RANK.indexOf(a.result) - RANK.indexOf(b.result))[(votes.length - 1) >> 1];
  if (!median) throw new Error('The judge was given no vote to cast.');
  const chosen = votes.find(({ result, unverified }) => result === median.result && !unverified) ?? median;
  return votes.length > 1 ? { ...chosen, votes: votes.map(({ result }) => result) } : chosen;
}
