import { type Grader, type JudgeGrader, type Verdict, verdictOf } from '../model/grader.ts';
import { messageOf } from '../model/problem.ts';
import { groupBy } from '../stats/summary.ts';
import { hashValue } from '../system/hash.ts';
import { answerMessages, wholeAnswer } from './answer.ts';
import type { Evidence, GradeContext } from './evidence.ts';
import { asksAboutSkill, evidenceItems } from './evidence-items.ts';
import { gradeByCode } from './graders.ts';
import { isLasting, judgeAll } from './judge.ts';
import { JUDGE_INSTRUCTIONS, JUDGE_VERSION, taskOf } from './judge-prompt.ts';
import { abortVerdicts } from './mock-calls.ts';
import { missingSource } from './source-text.ts';
import { cutsIn, isHidden } from './unseen.ts';
import type { Judge, JudgeRequest } from './vote.ts';

const NO_VERDICT: Verdict = { result: 'error', explanation: 'The judge gave no verdict.' };

/** Graders that share their evidence, and so can share a call of the judge. */
export function judgeGroups(graders: Grader[]): JudgeGrader[][] {
  const judged = graders.filter((grader) => grader.type === 'judge');
  return groupBy(judged, ({ evidence, reference, text }) =>
    hashValue([evidence, reference, asksAboutSkill(evidence, text)]),
  );
}

/** Covers all that the judge is told about one criterion. Its name and weight are not among that, so editing them is free. */
export function verdictKey(grader: JudgeGrader, evidence: Evidence, judge: Omit<Judge, 'ask' | 'timeoutMs'>): string {
  const { text, evidence: source, reference, partialCredit } = grader;
  const how = [JUDGE_VERSION, JUDGE_INSTRUCTIONS, judge.extraPrompt, judge.model, judge.votes, judge.criteriaPerCall];
  return hashValue([text, source, reference, partialCredit === 0, taskOf(evidence.case), how]);
}

/** Grades a stored trial. Code graders always run; the judge is asked only for verdicts that the pool lacks. */
export async function gradeTrial(
  graders: Grader[],
  evidence: Evidence,
  judge: Judge,
  context: GradeContext,
): Promise<Map<string, Verdict>> {
  const { pool, trial } = evidence;
  const aborted = abortVerdicts(graders, trial);
  if (aborted) return aborted;
  const verdicts = new Map<string, Verdict>();
  const asError = (error: unknown): Verdict => ({ result: 'error', explanation: messageOf(error) });
  for (const grader of graders) {
    const known = ((): Promise<Verdict> | Verdict | null => {
      if (grader.type !== 'judge') return gradeByCode(grader, evidence, context).catch(asError);
      if (evidence.isEmpty()) return { result: 'fail', explanation: 'The trial gave neither a reply nor a file.' };
      return missingSource(grader.evidence, evidence) ?? pool.getVerdict(trial.id, verdictKey(grader, evidence, judge));
    })();
    if (known) verdicts.set(grader.name, await known);
  }
  const judged = judgeGroups(graders).map(async (group) => {
    const open = group.filter(({ name }) => !verdicts.has(name));
    const results = await judgeGroup({ judge, group, graders: open }, evidence);
    open.forEach((grader, index) => {
      const verdict = results[index] ?? NO_VERDICT;
      verdicts.set(grader.name, verdict);
      if (isLasting(verdict)) pool.putVerdict(trial.id, verdictKey(grader, evidence, judge), verdict);
    });
  });
  await Promise.all(judged);
  return verdicts;
}

/** A further vote on one criterion by itself, which is stored under its number. */
export async function voteAgain(
  { grader, group, vote }: { grader: JudgeGrader; group: JudgeGrader[]; vote: number },
  evidence: Evidence,
  judge: Judge,
): Promise<Verdict> {
  const { pool, trial } = evidence;
  const key = hashValue([verdictKey(grader, evidence, judge), vote]);
  const stored = pool.getVerdict(trial.id, key);
  if (stored) return stored;
  const [verdict = NO_VERDICT] = await judgeGroup({ judge, group, graders: [grader], sharesEvidence: true }, evidence);
  if (isLasting(verdict)) pool.putVerdict(trial.id, key, verdict);
  return verdict;
}

/** The evidence is chosen for the whole group, so that it is the same whichever of its criteria are asked. */
async function judgeGroup(request: Omit<JudgeRequest, 'testCase'>, evidence: Evidence): Promise<Verdict[]> {
  const { group, graders } = request;
  const source = graders[0]?.evidence;
  if (!source) return [];
  const items = await evidenceItems(
    source,
    evidence,
    group.map(({ text }) => text),
  );
  if (source.source === 'file' && items.every(isHidden)) {
    const explanation = `There is nothing to judge in ${cutsIn(items).cuts?.join()}.`;
    // `claude plugin eval`, the one format that can aim the judge at a file, says that a binary file fails.
    return graders.map(() =>
      items.some(({ binary }) => binary) ? verdictOf(false, explanation) : { result: 'error', explanation },
    );
  }
  const verdicts = await judgeAll(
    { ...request, testCase: evidence.case, instructions: () => evidence.instructions() },
    items,
  );
  return source.source === 'last_message' ? noteEarlierMessages(verdicts, evidence) : verdicts;
}

/** Says so where a criterion fell short on a last message that is the smaller part of the answer. */
async function noteEarlierMessages(verdicts: Verdict[], evidence: Evidence): Promise<Verdict[]> {
  if (wholeAnswer(await answerMessages(evidence)).length < 2 * evidence.lastMessage.length) return verdicts;
  const note =
    'Most of the answer stands in an earlier message, which the judge did not see: last_message is only the last block of text.';
  return verdicts.map((each) =>
    each.result === 'fail' ? { ...each, explanation: `${each.explanation} ${note}` } : each,
  );
}
