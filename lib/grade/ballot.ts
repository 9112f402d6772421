import type { Ask } from '../claude/ask.ts';
import type { Case } from '../model/case.ts';
import type { JudgeGrader, Result, Verdict } from '../model/grader.ts';
import type { Failure } from '../model/trial.ts';
import type { Exhibit } from './exhibits.ts';
import { briefFor, evidenceSection, JUDGE_INSTRUCTIONS, type JudgeReply, replySchema } from './judge-prompt.ts';
import { quoteChecker } from './quote-check.ts';

export interface Judge {
  ask: Ask;
  model: string;
  votes: number;
  /** Added to the instructions. */
  extraPrompt: string | undefined;
  timeoutMs: number;
}

/** What the judge is asked about: criteria of one case that share their evidence. */
export interface Hearing {
  judge: Judge;
  case: Case;
  graders: JudgeGrader[];
}

/** One verdict for each grader, in order; or why there are none. */
export type Ballot = { verdicts: Verdict[] } | { error: string; failure: Failure | null };

const ATTEMPTS = 3;

/**
 * Has the judge read some evidence once. A pass for which none of its quotes is in the evidence is asked again, and is
 * then marked unverified. `note` is said to the judge after the evidence.
 */
export async function castBallot(hearing: Hearing, exhibits: Exhibit[], note = ''): Promise<Ballot> {
  const check = quoteChecker(exhibits);
  const first = await askFor(hearing, exhibits, note, check);
  if ('error' in first) return first;
  const doubted = first.verdicts.flatMap(({ unverified }, index) => (unverified ? [`c${index + 1}`] : []));
  if (doubted.length === 0) return first;
  const again = `For ${doubted.join(', ')}, an earlier reading gave no quote that is in the evidence. Copy a passage exactly, or decide otherwise.`;
  const second = await askFor(hearing, exhibits, `${note}\n${again}`.trim(), check);
  if ('error' in second) return second;
  return {
    verdicts: first.verdicts.map((verdict, index) => (verdict.unverified && second.verdicts[index]) || verdict),
  };
}

type Check = ReturnType<typeof quoteChecker>;

async function askFor(
  { judge, case: of, graders }: Hearing,
  exhibits: Exhibit[],
  note: string,
  check: Check,
): Promise<Ballot> {
  const schema = replySchema(graders.length);
  const question = {
    model: judge.model,
    system: [JUDGE_INSTRUCTIONS, judge.extraPrompt].filter(Boolean).join('\n\n'),
    shared: briefFor(of, graders),
    parts: [
      { type: 'text' as const, text: [evidenceSection(exhibits), note].filter(Boolean).join('\n\n') },
      ...exhibits.flatMap(({ image }) => image ?? []),
    ],
    schema,
    timeoutMs: judge.timeoutMs,
  };
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const { value, failure } = await judge.ask(question);
    if (failure)
      return {
        failure,
        error: `The judge failed: ${failure.message}${failure.request_id ? ` (request ${failure.request_id})` : ''}`,
      };
    const reply = schema.safeParse(value).data;
    const verdicts = reply && verdictsIn(reply, graders, check);
    if (verdicts) return { verdicts };
  }
  return {
    failure: null,
    error: `The judge's reply did not give one verdict for each criterion, in ${ATTEMPTS} attempts.`,
  };
}

/** Null unless every id has exactly one entry. */
function verdictsIn(reply: JudgeReply, graders: JudgeGrader[], check: Check): Verdict[] | null {
  const byId = new Map(reply.criteria.map((entry) => [entry.id, entry]));
  if (reply.criteria.length !== graders.length || byId.size !== graders.length) return null;
  return graders.flatMap((grader, index) => {
    const entry = byId.get(`c${index + 1}`);
    if (!entry) return [];
    const said = entry.result.toLowerCase() as Result;
    const result = said === 'partial' && grader.partialCredit === 0 ? 'fail' : said;
    const { found, supported } = check(entry);
    // A quote that is not in the trial is kept only to show why a pass is in doubt.
    const evidence = result === 'fail' || supported ? { quotes: found } : { quotes: entry.quotes, unverified: true };
    return [
      {
        result,
        explanation: entry.reasoning,
        ...evidence,
        ...(index === 0 && reply.notes ? { notes: reply.notes } : {}),
      },
    ];
  });
}
