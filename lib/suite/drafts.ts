import * as z from 'zod';
import type { Place } from '../model/problem.ts';
import { checked, type Document, type KeyPath, parseJson } from '../system/documents.ts';
import { readText } from '../system/text.ts';
import { staysInside } from './plugin-eval/layout.ts';

const words = z.string().trim().min(1);
const name = z
  .string()
  .max(48)
  .regex(
    /^(?=.*[a-z]{2})[a-z0-9]+(-[a-z0-9]+)*$/,
    'expected lower-case words joined by hyphens that say what the case is about, such as doubled-rows',
  );

const areDistinct = (names: string[]): boolean => new Set(names).size === names.length;
const isInputPath = (path: string): boolean => staysInside(path) && !/(^|\/)(\.git(\/|$)|\.?$)|\0/i.test(path);
const ancestorIn = (files: object, path: string): boolean =>
  Object.keys(files).some((other) => path.startsWith(`${other}/`));

/** A grader of `claude plugin eval` that runs no program. That format's reader checks its other keys. */
const checkSchema = z.looseObject({ name, type: z.enum(['regex', 'file_exists', 'tool_used', 'tool_order']) });

const caseSchema = z
  .strictObject({
    name,
    /** The skill must stay out of a `control`. */
    kind: z.enum(['direct', 'symptom', 'control']).default('direct'),
    prompt: words,
    /** What the trial starts with: each file's text, by its path. */
    files: z
      .record(z.string(), z.string())
      .refine((all) => Object.keys(all).every(isInputPath), 'expected relative paths of files, without `..` or `.git`')
      .refine((all) => !Object.keys(all).some((path) => ancestorIn(all, path)), 'expected no file below another file')
      .default({}),
    checks: z
      .array(checkSchema)
      .refine((all) => areDistinct(all.map((each) => each.name)), 'expected each name once')
      .default([]),
    /** For the judge. */
    expect: z.array(words).default([]),
    /** The file to grade, in place of the reply. */
    file: words.optional(),
    /** Tools that the task needs beyond reading. */
    tools: z.array(words).default([]),
  })
  .refine(({ checks, expect }) => checks.length + expect.length > 0, 'expected something in `checks` or `expect`');
export type DraftCase = z.infer<typeof caseSchema>;

const probeSchema = z.strictObject({
  id: name,
  prompt: words,
  should_trigger: z.boolean(),
  split: z.enum(['train', 'validation', 'held-out']).optional(),
  tags: z.array(words).default([]),
  language: words.optional(),
  twin: name.optional(),
  rationale: words,
});
export type DraftProbe = z.infer<typeof probeSchema>;

const draftsSchema = z
  .strictObject({
    cases: z
      .array(caseSchema)
      .refine((all) => areDistinct(all.map((each) => each.name)), 'expected each name once')
      .default([]),
    probes: z
      .array(probeSchema)
      .refine((all) => areDistinct(all.map(({ id }) => id)), 'expected each id once')
      .refine(
        (all) => all.every(({ twin }) => !twin || all.some(({ id }) => id === twin)),
        'expected each twin to be the id of a probe',
      )
      .default([]),
  })
  .refine(({ cases, probes }) => cases.length + probes.length > 0, 'expected at least one case or probe');
export type Drafts = z.infer<typeof draftsSchema> & { placeOf(...path: KeyPath): Place };

const KEYS = [draftsSchema, caseSchema, probeSchema].flatMap(({ shape }) => Object.keys(shape));

/** What a model proposes to test. It is no suite: `init` turns it into one. */
export function readDrafts(file: string): Drafts {
  return draftsOf(parseJson(readText(file), file));
}

export function draftsOf(document: Document): Drafts {
  const placeOf = (...path: KeyPath): Place => ({ file: document.file, line: document.lineOf(path) });
  return { ...checked(draftsSchema, document, [], KEYS), placeOf };
}
