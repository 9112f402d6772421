import * as z from 'zod';
import { LANGUAGES } from '../../model/languages.ts';

const text = z.string().min(1);
const SOURCES = 'expected last_message, trace, files, mock_calls or { source: file, path: … }';
const source = z
  .union(
    [
      z.enum(['last_message', 'trace', 'files', 'mock_calls']).transform((name) => ({ source: name })),
      z.strictObject({ source: z.literal('file'), path: text }),
    ],
    SOURCES,
  )
  .default({ source: 'last_message' });
/** Our own graders read the whole answer, unless they name a source. */
const ownSource = source.unwrap().optional();
const call = z.union(
  [
    text.transform((tool) => ({ tool, input_match: undefined })),
    z.strictObject({ tool: text, input_match: z.string().optional() }),
  ],
  "expected a tool's name or { tool, input_match }",
);
const count = z.int().min(0);

function grader<T extends string, S extends z.ZodRawShape>(type: T, shape: S) {
  return z.strictObject({
    type: z.literal(type),
    name: text,
    weight: z.number().positive().default(1),
    arm: z.enum(['with-only', 'both']).optional(),
    hard: z.boolean().optional(),
    ...shape,
  });
}

export const GRADER_SCHEMAS = {
  regex: grader('regex', {
    pattern: z.string(),
    flags: z
      .string()
      .regex(/^[dgimsuvy]*$/, 'expected letters from dgimsuvy')
      .default(''),
    match: z
      .string()
      .regex(/^(contains|not_contains|count:\d+)$/, 'expected contains, not_contains or count:N')
      .default('contains'),
    target: source,
  }),
  tool_used: grader('tool_used', {
    tool: text,
    input_match: z.string().optional(),
    min: count.default(1),
    max: count.optional(),
    outcome: z.enum(['ok', 'error', 'blocked', 'denied']).optional(),
  }),
  tool_order: grader('tool_order', { before: call, after: call }),
  file_exists: grader('file_exists', { path: text, exists: z.boolean().default(true) }),
  llm: grader('llm', { criteria: text, focus: source }),
  baseline: grader('baseline', { baseline_file: text, criteria: text }),
  command: grader('command', { run: text, timeout_seconds: z.number().positive().max(3600).default(120) }),
  json_schema: grader('json_schema', {
    schema: z.union([text, z.looseObject({})], "expected a file's name or a schema"),
    target: ownSource,
  }),
  language: grader('language', {
    expect: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(LANGUAGES, `expected one of ${LANGUAGES.join(' ')}`)),
    target: ownSource,
  }),
};

export type GraderType = keyof typeof GRADER_SCHEMAS;
/** A grader as its author wrote it, with the defaults filled in. */
export type Written = z.infer<(typeof GRADER_SCHEMAS)[GraderType]>;

/** The built-in runner refuses a case that has these anywhere but under `skill_lab:`. */
export const OUR_TYPES = ['command', 'json_schema', 'language'];
export const OUR_KEYS = ['hard', 'outcome'];

/** The key that a grader file's body supplies. */
export const BODY_KEY: Partial<Record<GraderType, string>> = {
  regex: 'pattern',
  llm: 'criteria',
  baseline: 'criteria',
};
