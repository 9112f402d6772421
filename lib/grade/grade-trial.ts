import type { Grader, JudgeGrader, Verdict } from '../model/grader.ts';
import { messageOf } from '../model/problem.ts';
import { hashValue } from '../system/hash.ts';
import type { Judge } from './ballot.ts';
import type { Evidence, GradeContext } from './evidence.ts';
import { exhibitsOf } from './exhibits.ts';
import { gradeByCode } from './graders.ts';
import { judgeAll } from './judge.ts';
import { JUDGE_INSTRUCTIONS, taskOf } from './judge-prompt.ts';
import { abortVerdicts } from './mock-calls.ts';
import { nothingToJudge } from './source-text.ts';

/** Graders that share their evidence, and so one call of the judge. */
export function judgeGroups(graders: Grader[]): JudgeGrader[][] {
  const groups = new Map<string, JudgeGrader[]>();
  for (const grader of graders) {
    if (grader.type !== 'judge') continue;
    const key = hashValue([grader.evidence, grader.reference]);
    groups.set(key, [...(groups.get(key) ?? []), grader]);
  }
  return [...groups.values()];
}

/** Covers all that the judge is told about one criterion. Its name and weight are not among that, so editing them is free. */
export function verdictKey(grader: JudgeGrader, evidence: Evidence, judge: Omit<Judge, 'ask' | 'timeoutMs'>): string {
  const { text, evidence: source, reference, partialCredit } = grader;
  const how = [JUDGE_INSTRUCTIONS, judge.extraPrompt, judge.model, judge.votes];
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
      return (
        nothingToJudge(grader.evidence, evidence) ?? pool.getVerdict(trial.id, verdictKey(grader, evidence, judge))
      );
    })();
    if (known) verdicts.set(grader.name, await known);
  }
  const judged = judgeGroups(graders.filter(({ name }) => !verdicts.has(name))).map(async (group) => {
    const [first] = group;
    const results = first
      ? await judgeAll({ judge, case: evidence.case, graders: group }, await exhibitsOf(first.evidence, evidence))
      : [];
    group.forEach((grader, index) => {
      const verdict = results[index] ?? asError('The judge gave no verdict.');
      verdicts.set(grader.name, verdict);
      if (verdict.result !== 'error') pool.putVerdict(trial.id, verdictKey(grader, evidence, judge), verdict);
    });
  });
  await Promise.all(judged);
  return verdicts;
}
