import type { JudgeGrader, Result, Verdict } from '../model/grader.ts';
import type { EvidenceItem } from './evidence-item.ts';
import { readEvidence } from './long-evidence.ts';
import { verdictFrom } from './unseen.ts';
import type { Judge, JudgeRequest } from './vote.ts';

/** A vote is an `error` where the evidence could not decide, which lies between a failure and a pass. */
const RANK: Result[] = ['fail', 'error', 'partial', 'pass'];

const majorityOf = (votes: number): number => Math.floor(votes / 2) + 1;

/** As few calls as will hold the criteria, of about one size. */
function inCalls(graders: JudgeGrader[], most: number): JudgeGrader[][] {
  const count = Math.ceil(graders.length / most);
  const start = (call: number): number => Math.ceil((call * graders.length) / count);
  return Array.from({ length: count }, (_, call) => graders.slice(start(call), start(call + 1)));
}

/** The calls that some criteria on one piece of evidence need, if the votes agree. */
export function callsFor(graders: JudgeGrader[], judge: Pick<Judge, 'votes' | 'criteriaPerCall'>): number {
  return inCalls(graders, judge.criteriaPerCall).length * majorityOf(judge.votes);
}

/** One verdict for each grader, in order. */
export async function judgeAll(request: JudgeRequest, items: EvidenceItem[]): Promise<Verdict[]> {
  const { judge, graders, sharesEvidence = callsFor(graders, judge) > 1 } = request;
  const calls = inCalls(graders, judge.criteriaPerCall).map((some) =>
    byMajority({ ...request, graders: some, sharesEvidence }, items),
  );
  return (await Promise.all(calls)).flat();
}

async function byMajority(request: JudgeRequest, items: EvidenceItem[]): Promise<Verdict[]> {
  const { judge, graders } = request;
  const votes = graders.map((): Verdict[] => []);
  const majority = majorityOf(judge.votes);
  // As many votes go out together as could settle every criterion, and no more.
  for (let cast = 0; ; ) {
    const lacking = votes.map((each) => majority - largestAgreement(each));
    const count = Math.min(Math.max(...lacking), judge.votes - cast);
    if (count <= 0) return votes.map(settle);
    cast += count;
    for (const vote of await Promise.all(Array.from({ length: count }, () => readEvidence(request, items)))) {
      if ('error' in vote) {
        const request_id = vote.failure?.request_id ?? undefined;
        return graders.map(() => ({ result: 'error', explanation: vote.error, ...(request_id && { request_id }) }));
      }
      graders.forEach((grader, index) => {
        const finding = vote.findings[index];
        if (finding) votes[index]?.push(verdictFrom(finding, grader, items));
      });
    }
  }
}

function largestAgreement(votes: Verdict[]): number {
  return Math.max(...RANK.map((result) => votes.filter((each) => each.result === result).length));
}

/** The median vote, which is the majority's where there is one. A tie goes to the lower. */
export function settle(votes: Verdict[]): Verdict {
  const median = votes.toSorted((a, b) => RANK.indexOf(a.result) - RANK.indexOf(b.result))[(votes.length - 1) >> 1];
  if (!median) throw new Error('The judge was given no vote to cast.');
  const chosen = votes.find(({ result, unverified }) => result === median.result && !unverified) ?? median;
  return { ...chosen, votes: votes.map(({ result }) => result) };
}

/** An outage may pass, but what was cut from the evidence will be cut again. */
export function isLasting({ result, cuts }: Verdict): boolean {
  return result !== 'error' || cuts !== undefined;
}

/** One trial's first vote on a criterion, and the way to its second and third. */
export interface Ballot {
  first: Verdict;
  again(vote: number): Promise<Verdict>;
}

export function areSplit(verdicts: Verdict[]): boolean {
  return new Set(verdicts.map(({ result }) => result)).size > 1;
}

/**
 * With one vote, the judge is asked again only where the trials of one case and arm disagree on a criterion.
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
