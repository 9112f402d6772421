import type { Grader, JudgeGrader, Verdict } from '../model/grader.ts';
import { gradeCommand } from './command.ts';
import type { Evidence, GradeContext } from './evidence.ts';
import { gradeFileExists } from './file-exists.ts';
import { gradeHookCheck } from './hook-check.ts';
import { gradeRegex } from './regex.ts';
import { gradeSelection, gradeSkillFile } from './selection.ts';
import { gradeToolOrder, gradeToolUsed } from './tool-calls.ts';

export type CodeGrader = Exclude<Grader, JudgeGrader>;

type Grade<G> = (grader: G, evidence: Evidence, context: GradeContext) => Verdict | Promise<Verdict>;

/** Every grader that is code. One that throws gives an `error`, never a failure. */
const CODE_GRADERS: { [T in CodeGrader['type']]: Grade<Extract<CodeGrader, { type: T }>> } = {
  skip: () => ({ result: 'skipped', explanation: 'The test marks it SKIP.' }),
  hook: gradeHookCheck,
  regex: gradeRegex,
  tool_used: gradeToolUsed,
  tool_order: gradeToolOrder,
  file_exists: gradeFileExists,
  command: gradeCommand,
  selection: gradeSelection,
  skill_file: gradeSkillFile,
  // These two bring large libraries, which load only when a suite uses them.
  json_schema: async (grader, evidence) => (await import('./json-schema.ts')).gradeJsonSchema(grader, evidence),
  language: async (grader, evidence) => (await import('./language.ts')).gradeLanguage(grader, evidence),
};

export async function gradeByCode(grader: CodeGrader, evidence: Evidence, context: GradeContext): Promise<Verdict> {
  return (CODE_GRADERS[grader.type] as Grade<CodeGrader>)(grader, evidence, context);
}
