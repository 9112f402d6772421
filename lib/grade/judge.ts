import type { Ask } from '../claude/ask.ts';
import type { Case } from '../model/case.ts';
import type { JudgeGrader, Result, Verdict } from '../model/grader.ts';
import type { Exhibit } from './exhibits.ts';
import { briefFor, evidenceSection, JUDGE_INSTRUCTIONS, type JudgeReply, replySchema } from './judge-prompt.ts';

export interface Judge {
  ask: Ask;
  model: string;
  votes: number;
  /** Added to the instructions. */
  extraPrompt: string | undefined;
  timeoutMs: number;
}

const ATTEMPTS = 3;
const RANK: Result[] = ['fail', 'partial', 'pass'];

/** One verdict for each grader, in order. All of them go in one call, since they share their evidence. */
export async function judgeAll(
  judge: Judge,
  of: Case,
  graders: JudgeGrader[],
  exhibits: Exhibit[],
): Promise<Verdict[]> {
  const ballots: Verdict[][] = [];
  const majority = Math.floor(judge.votes / 2) + 1;
  const votesFor = (index: number): Verdict[] => ballots.flatMap((ballot) => ballot[index] ?? []);
  // As many votes go out together as could settle every criterion, and no more.
  for (;;) {
    const lacking = graders.map((_, index) => majority - largestAgreement(votesFor(index)));
    const count = Math.min(Math.max(...lacking), judge.votes - ballots.length);
    if (count <= 0 || ballots.some((ballot) => ballot[0]?.result === 'error')) break;
    ballots.push(...(await Promise.all(Array.from({ length: count }, () => vote(judge, of, graders, exhibits)))));
  }
  return graders.map((_, index) => settle(votesFor(index)));
}

function largestAgreement(votes: Verdict[]): number {
  return Math.max(...RANK.map((result) => votes.filter((each) => each.result === result).length));
}

/** The median vote, which is the majority's where there is one. A tie goes to the lower. */
function settle(votes: Verdict[]): Verdict {
  const sorted = votes.toSorted((a, b) => RANK.indexOf(a.result) - RANK.indexOf(b.result));
  const chosen = votes.find(({ result }) => result === 'error') ?? sorted[(sorted.length - 1) >> 1];
  if (!chosen) throw new Error('The judge was given no vote to cast.');
  return votes.length > 1 ? { ...chosen, votes: votes.map(({ result }) => result) } : chosen;
}

async function vote(judge: Judge, of: Case, graders: JudgeGrader[], exhibits: Exhibit[]): Promise<Verdict[]> {
  const schema = replySchema(graders.length);
  const question = {
    model: judge.model,
    system: [JUDGE_INSTRUCTIONS, judge.extraPrompt].filter(Boolean).join('\n\n'),
    shared: briefFor(of, graders),
    parts: [
      { type: 'text' as const, text: evidenceSection(exhibits) },
      ...exhibits.flatMap(({ image }) => image ?? []),
    ],
    schema,
    timeoutMs: judge.timeoutMs,
  };
  const errors = (explanation: string): Verdict[] => graders.map(() => ({ result: 'error', explanation }));
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const { value, failure } = await judge.ask(question);
    if (failure)
      return errors(
        `The judge failed: ${failure.message}${failure.request_id ? ` (request ${failure.request_id})` : ''}`,
      );
    const reply = schema.safeParse(value).data;
    const verdicts = reply && verdictsIn(reply, graders);
    if (verdicts) return verdicts;
  }
  return errors(`The judge's reply did not give one verdict for each criterion, in ${ATTEMPTS} attempts.`);
}

/** Null unless every id has exactly one entry. */
function verdictsIn(reply: JudgeReply, graders: JudgeGrader[]): Verdict[] | null {
  const byId = new Map(reply.criteria.map((entry) => [entry.id, entry]));
  if (reply.criteria.length !== graders.length || byId.size !== graders.length) return null;
  return graders.flatMap((grader, index) => {
    const entry = byId.get(`c${index + 1}`);
    if (!entry) return [];
    const said = entry.result.toLowerCase() as Result;
    const result = said === 'partial' && grader.partialCredit === 0 ? 'fail' : said;
    return [
      {
        result,
        explanation: entry.reasoning,
        quotes: entry.quotes,
        ...(index === 0 && reply.notes ? { notes: reply.notes } : {}),
      },
    ];
  });
}
