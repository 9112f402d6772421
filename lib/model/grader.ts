import * as z from 'zod';
import type { HookCheck } from './hook.ts';
import type { Outcome } from './transcript.ts';

/** The part of a trial that a grader looks at. A file's path is relative to the trial's working directory. */
export type Source =
  | ({ source: 'output'; actions?: true } & SkillUseShown) // all that was said, done, given and made; `actions` matters only to fingerprints
  | ({ source: 'last_message' } & SkillUseShown) // the last block of text
  | ({ source: 'trace' } & SkillUseShown)
  | { source: 'files' } // the paths of new files
  | { source: 'mock_calls' }
  | { source: 'file'; path: string };

interface SkillUseShown {
  /** The judge is also told which skills loaded, and what was read of them. */
  skillUse?: true;
}

export interface GraderBase {
  /** Unique within its case. */
  name: string;
  /** What is checked, in the author's words. */
  text: string;
  /** A grader of weight 0 is reported and not scored. */
  weight: number;
  /** A failure fails a hard gate. */
  hard: boolean;
  /** Beside a `without` arm it is only an indicator: unscored in `with`, and absent from `without`. */
  withOnly: boolean;
}

/** The judge decides whether `text` holds. */
export interface JudgeGrader extends GraderBase {
  type: 'judge';
  evidence: Source;
  /** The share of the weight that a PARTIAL earns. At 0 the criterion is a yes or no. */
  partialCredit: number;
  /** More for the judge to read, never shown to the model under test: an expected answer or a reference transcript. */
  reference: string | null;
}

/** A criterion that its author switched off. */
export interface SkipGrader extends GraderBase {
  type: 'skip';
}

export type HookGrader = GraderBase & { type: 'hook' } & HookCheck;

/** A check by code on the text of a source. */
export interface TextGrader extends GraderBase {
  target: Source;
  /** Neither the format nor the author asked for `last_message`, so every message of the answer is graded. */
  wholeAnswer?: true;
}

export interface RegexGrader extends TextGrader {
  type: 'regex';
  pattern: string;
  flags: string;
  /** A number asks for exactly that many matches. */
  match: 'contains' | 'not_contains' | number;
}

export interface CallPattern {
  /** `*` is any tool. */
  tool: string;
  /** A regular expression over the input as compact JSON. */
  inputMatch: string | null;
}

export interface ToolUsedGrader extends GraderBase, CallPattern {
  type: 'tool_used';
  min: number;
  max: number | null;
  /** Count only the calls that ended so. Null counts every attempt. */
  outcome: Outcome | null;
}

export interface ToolOrderGrader extends GraderBase {
  type: 'tool_order';
  before: CallPattern;
  after: CallPattern;
}

export interface FileExistsGrader extends GraderBase {
  type: 'file_exists';
  /** A glob over the paths of new files. */
  path: string;
  exists: boolean;
}

/** Runs as the user in a copy of the finished workspace. Exit 0 passes. */
export interface CommandGrader extends GraderBase {
  type: 'command';
  run: string;
  timeoutSeconds: number;
  /** A command of our own that runs nothing of the suite's or the trial's, and so needs neither sandbox nor trust. */
  builtIn?: true;
}

export interface JsonSchemaGrader extends TextGrader {
  type: 'json_schema';
  schema: unknown;
}

export interface LanguageGrader extends TextGrader {
  type: 'language';
  /** An ISO 639-1 code. */
  expect: string;
}

/** Passes when the trial's choice of skill is as the rule says. */
export interface SelectionGrader extends GraderBase {
  type: 'selection';
  expect: 'fire' | 'quiet';
  /** Empty means any skill of the target. */
  skills: string[];
}

/** Whether the trial read a file that a skill brings. */
export interface SkillFileGrader extends GraderBase {
  type: 'skill_file';
  /** From the target's root. */
  path: string;
  read: boolean;
}

export type Grader =
  | JudgeGrader
  | SkipGrader
  | HookGrader
  | RegexGrader
  | ToolUsedGrader
  | ToolOrderGrader
  | FileExistsGrader
  | CommandGrader
  | JsonSchemaGrader
  | LanguageGrader
  | SelectionGrader
  | SkillFileGrader;

export const resultSchema = z.enum(['pass', 'partial', 'fail', 'skipped', 'error']);
export type Result = z.infer<typeof resultSchema>;

export const verdictSchema = z.object({
  result: resultSchema,
  explanation: z.string(),
  /** The judge's evidence. */
  quotes: z.array(z.string()).optional(),
  /** A pass for which none of the judge's quotes is in the trial. */
  unverified: z.boolean().optional(),
  /** A pass that rests on something not being there, which no quote can show. */
  absence: z.boolean().optional(),
  /** What was left out of the evidence, and why. */
  cuts: z.array(z.string()).optional(),
  /** Each vote, where there was more than one. */
  votes: z.array(resultSchema).optional(),
  /** The judge's remarks on the trial as a whole. */
  notes: z.string().optional(),
  /** The request in which the judge failed. */
  request_id: z.string().optional(),
});
export type Verdict = z.infer<typeof verdictSchema>;

export function verdictOf(passed: boolean, explanation: string): Verdict {
  return { result: passed ? 'pass' : 'fail', explanation };
}
