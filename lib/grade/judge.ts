import type { Result, Verdict } from '../model/grader.ts';
import type { EvidenceItem } from './evidence-item.ts';
import { readEvidence } from './long-evidence.ts';
import { verdictFrom } from './unseen.ts';
import type { JudgeRequest } from './vote.ts';

/** A vote is an `error` where the evidence could not decide, which lies between a failure and a pass. */
const RANK: Result[] = ['fail', 'error', 'partial', 'pass'];

/** One verdict for each grader, in order, by the majority of the judge's votes. */
export async function judgeAll(request: JudgeRequest, items: EvidenceItem[]): Promise<Verdict[]> {
  const { judge, graders } = request;
  const votes = graders.map((): Verdict[] => []);
  const majority = Math.floor(judge.votes / 2) + 1;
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
function settle(votes: Verdict[]): Verdict {
  const median = votes.toSorted((a, b) => RANK.indexOf(a.result) - RANK.indexOf(b.result))[(votes.length - 1) >> 1];
  if (!median) throw new Error('The judge was given no vote to cast.');
  const chosen = votes.find(({ result, unverified }) => result === median.result && !unverified) ?? median;
  return votes.length > 1 ? { ...chosen, votes: votes.map(({ result }) => result) } : chosen;
}
