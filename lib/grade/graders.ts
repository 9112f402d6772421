import type { Grader, JudgeGrader, Verdict } from '../model/grader.ts';
import type { Evidence } from './evidence.ts';
import { gradeHookCheck } from './hook-check.ts';

export type CodeGrader = Exclude<Grader, JudgeGrader>;

/** What a grader that starts a process needs. */
export interface GradeContext {
  /** Gives a new throw-away folder. */
  newFolder(): string;
  redact(text: string): string;
  signal?: AbortSignal;
}

type Grade<G> = (grader: G, evidence: Evidence, context: GradeContext) => Verdict | Promise<Verdict>;

/** Every grader that is code. One that throws gives an `error`, never a failure. */
const CODE_GRADERS: { [T in CodeGrader['type']]: Grade<Extract<CodeGrader, { type: T }>> } = {
  skip: () => ({ result: 'skipped', explanation: 'The test marks it SKIP.' }),
  hook: gradeHookCheck,
};

export async function gradeByCode(grader: CodeGrader, evidence: Evidence, context: GradeContext): Promise<Verdict> {
  return (CODE_GRADERS[grader.type] as Grade<CodeGrader>)(grader, evidence, context);
}
