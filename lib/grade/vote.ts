import type { Ask } from '../llm/ask.ts';
import type { Case } from '../model/case.ts';
import type { JudgeGrader, Verdict } from '../model/grader.ts';
import type { Failure } from '../model/trial.ts';
import type { EvidenceItem } from './evidence-item.ts';
import { briefFor, evidenceParts, JUDGE_INSTRUCTIONS } from './judge-prompt.ts';
import { type ReplyEntry, readReply, replySchema } from './judge-reply.ts';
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
export interface JudgeRequest {
  judge: Judge;
  testCase: Case;
  graders: JudgeGrader[];
  /** The target's own text, which a tool may have printed, and which shows nothing about the trial. */
  targetText?: () => string;
}

/** A verdict, with what the judge says that it rests on. */
export type CriterionReading = Verdict & Pick<ReplyEntry, 'basis'>;

/** One finding for each grader, in order; or why there are none. */
export type Vote = { findings: CriterionReading[] } | { error: string; failure: Failure | null };

const ATTEMPTS = 3;

/**
 * Has the judge read some evidence once. A pass that its quotes do not support is asked again, and is then marked
 * unverified. `note` is said to the judge after the evidence.
 */
export async function castVote(request: JudgeRequest, items: EvidenceItem[], note = ''): Promise<Vote> {
  const check = quoteChecker(items, request.targetText);
  const findingOf = (entry: ReplyEntry, grader: JudgeGrader | undefined, absenceCounts: boolean): CriterionReading => {
    const { explanation, basis, quotes } = entry;
    const result = entry.result === 'partial' && grader?.partialCredit === 0 ? 'fail' : entry.result;
    const { found, supported } = check(entry);
    const verified = basis === 'quote' ? supported : found.length === quotes.length && (absenceCounts || supported);
    // A quote that is not in the trial is kept only to show why a pass is in doubt.
    return {
      result,
      explanation,
      basis,
      ...(result === 'fail' || verified ? { quotes: found } : { quotes, unverified: true }),
    };
  };
  const read = async (said: string, absenceCounts: boolean): Promise<Vote> => {
    const reply = await askFor(request, items, said);
    if ('error' in reply) return reply;
    const findings = reply.entries.map((entry, index) => ({
      ...findingOf(entry, request.graders[index], absenceCounts),
      ...(index === 0 && reply.notes ? { notes: reply.notes } : {}),
    }));
    return { findings };
  };

  const first = await read(note, true);
  if ('error' in first) return first;
  const doubted = first.findings.flatMap(({ unverified }, index) => (unverified ? [`c${index + 1}`] : []));
  if (doubted.length === 0) return first;
  const again = `For ${doubted.join(', ')}, an earlier reading gave no quote that is the assistant's own work. Copy a passage or a heading of the evidence exactly, or decide otherwise.`;
  // A judge that has just invented a quote cannot get round the check by now pleading absence.
  const second = await read(`${note}\n${again}`.trim(), false);
  if ('error' in second) return second;
  return { findings: first.findings.map((each, index) => (each.unverified && second.findings[index]) || each) };
}

async function askFor(
  { judge, testCase, graders }: JudgeRequest,
  items: EvidenceItem[],
  note: string,
): Promise<NonNullable<ReturnType<typeof readReply>> | Extract<Vote, { error: string }>> {
  const question = {
    model: judge.model,
    system: [JUDGE_INSTRUCTIONS, judge.extraPrompt].filter(Boolean).join('\n\n'),
    shared: briefFor(testCase, graders),
    parts: evidenceParts(items, note),
    schema: replySchema(graders.length),
    timeoutMs: judge.timeoutMs,
  };
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const { value, failure } = await judge.ask(question);
    if (failure) return { failure, error: `The judge failed: ${failure.message}` };
    const reply = readReply(value, graders.length);
    if (reply) return reply;
  }
  return {
    failure: null,
    error: `The judge's reply did not give one verdict for each criterion, in ${ATTEMPTS} attempts.`,
  };
}
