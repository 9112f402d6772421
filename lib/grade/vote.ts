import type { Ask } from '../llm/ask.ts';
import type { Case } from '../model/case.ts';
import type { JudgeGrader, Verdict } from '../model/grader.ts';
import type { Failure } from '../model/trial.ts';
import type { EvidenceItem } from './evidence-item.ts';
import { briefFor, criteriaPart, evidenceParts, JUDGE_INSTRUCTIONS } from './judge-prompt.ts';
import { type ReplyEntry, readReply, replySchema } from './judge-reply.ts';
import { quoteChecker } from './quote-check.ts';

export interface Judge {
  ask: Ask;
  model: string;
  votes: number;
  criteriaPerCall: number;
  /** Added to the instructions. */
  extraPrompt: string | undefined;
  timeoutMs: number;
}

/** What the judge is asked about: criteria of one case that share their evidence. */
export interface JudgeRequest {
  judge: Judge;
  testCase: Case;
  /** All that share it. A criterion's place here gives its id, which is the same in every call. */
  group: JudgeGrader[];
  /** Those to decide. */
  graders: JudgeGrader[];
  /** Whether other calls read this evidence too. */
  sharesEvidence?: boolean;
  /** The target's Markdown, which a tool may have printed, and which shows nothing about the trial. */
  instructions?: () => string;
}

/** A verdict, with what the judge says that it rests on. */
export type CriterionReading = Verdict & Pick<ReplyEntry, 'basis'>;

/** One finding for each grader, in order; or why there are none. */
export type Vote = { findings: CriterionReading[] } | { error: string; failure: Failure | null };

const ATTEMPTS = 3;

const QUOTE_AGAIN =
  "An earlier reading passed this criterion, but gave no quote that is the assistant's own work. Copy a passage or a heading of the evidence exactly, or give another result.";

export function idOf({ group }: JudgeRequest, grader: JudgeGrader): string {
  return `c${group.indexOf(grader) + 1}`;
}

/**
 * Has the judge read some evidence once. A pass that its quotes do not support is asked again by itself, and is then
 * marked unverified. `note` is said to the judge last.
 */
export async function castVote(request: JudgeRequest, items: EvidenceItem[], note = ''): Promise<Vote> {
  const check = quoteChecker(items, request.instructions);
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
  const read = async (graders: JudgeGrader[], said: string, absenceCounts: boolean): Promise<Vote> => {
    const reply = await askFor({ ...request, graders }, items, said);
    if ('error' in reply) return reply;
    const findings = reply.entries.map((entry, index) => ({
      ...findingOf(entry, graders[index], absenceCounts),
      ...(graders[index] === request.group[0] && reply.notes ? { notes: reply.notes } : {}),
    }));
    return { findings };
  };

  const first = await read(request.graders, note, true);
  if ('error' in first) return first;
  const seconds = first.findings.map((finding, index): Vote | Promise<Vote> =>
    // A judge that has just invented a quote cannot get round the check by now pleading absence.
    finding.unverified
      ? read(request.graders.slice(index, index + 1), `${note}\n${QUOTE_AGAIN}`.trim(), false)
      : { findings: [finding] },
  );
  const votes = await Promise.all(seconds);
  const findings = votes.flatMap((vote) => ('error' in vote ? [] : vote.findings));
  return votes.find((vote) => 'error' in vote) ?? { findings };
}

async function askFor(
  request: JudgeRequest,
  items: EvidenceItem[],
  note: string,
): Promise<NonNullable<ReturnType<typeof readReply>> | Extract<Vote, { error: string }>> {
  const { judge, testCase, group, graders, sharesEvidence } = request;
  const criteria = graders.map((grader) => ({ id: idOf(request, grader), grader }));
  const ids = criteria.map(({ id }) => id);
  const question = {
    model: judge.model,
    system: [JUDGE_INSTRUCTIONS, judge.extraPrompt].filter(Boolean).join('\n\n'),
    shared: briefFor(testCase, group[0]?.reference ?? null, items),
    parts: [...evidenceParts(items), criteriaPart(criteria, note)],
    sharesParts: sharesEvidence,
    // One schema serves all the calls of a case, since the cache keeps an entry for one schema only.
    schema: replySchema(Math.max(group.length, testCase.graders.filter(({ type }) => type === 'judge').length)),
    timeoutMs: judge.timeoutMs,
  };
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const { value, failure } = await judge.ask(question);
    if (failure) return { failure, error: `The judge failed: ${failure.message}` };
    const reply = readReply(value, ids);
    if (reply) return reply;
  }
  return {
    failure: null,
    error: `The judge's reply did not give one verdict for each criterion, in ${ATTEMPTS} attempts.`,
  };
}
