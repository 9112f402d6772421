import { join } from 'node:path';
import { gathering, type Place, type Problem, problem } from '../model/problem.ts';
import { isRecord, type KeyPath, parseJson, valueAt } from '../system/documents.ts';
import { isFile } from '../system/paths.ts';
import { excerpt, readText } from '../system/text.ts';

export interface ShapeCheck {
  path: string;
  kind: 'trigger' | 'output';
  problems: Problem[];
}

type Rule = [key: string, wanted: string, fits: (value: unknown) => boolean];

const isWords = (value: unknown): boolean => typeof value === 'string' && value !== '';
const listOf = (fits: Rule[2]) => (value: unknown) => Array.isArray(value) && value.every(fits);
const isInput = (value: unknown): boolean => isWords(isRecord(value) ? value.path : value);
const isAssertion = (value: unknown): boolean =>
  isRecord(value) &&
  isWords(value.id) &&
  isWords(value.type) &&
  isWords(value.severity) &&
  /^(hard|quality|info)$/i.test(String(value.severity));

const SPLITS: unknown[] = ['train', 'validation', 'held-out'];
const COMMON: Rule[] = [
  ['id', 'a non-empty string', isWords],
  ['prompt', 'a non-empty string', isWords],
  ['split', 'train, validation or held-out', (value) => SPLITS.includes(value)],
];
const RULES: Record<ShapeCheck['kind'], Rule[]> = {
  trigger: [
    ...COMMON,
    ['expected.should_trigger', 'true or false', (value) => typeof value === 'boolean'],
    ['tags', 'an array of strings', listOf((tag) => typeof tag === 'string')],
    ['rationale', 'a non-empty string', isWords],
  ],
  output: [
    ...COMMON,
    ['input_files', 'an array of paths or of {path, content}', listOf(isInput)],
    ['human_review_points', 'an array of non-empty strings', listOf(isWords)],
    [
      'assertions',
      'one or more of {id, type, severity}, with a severity of hard, quality or info',
      (value) => listOf(isAssertion)(value) && (value as unknown[]).length > 0,
    ],
  ],
};

/** Holds a skill's `trigger-evals.json` and `output-evals.json` to their written format, which asks more than a run needs. */
export function checkShapes(dir: string): ShapeCheck[] {
  return (['trigger', 'output'] as const).flatMap((kind) => {
    const path = join(dir, 'evals', `${kind}-evals.json`);
    if (!isFile(path)) return [];
    const problems = checkFile(path, kind).map((each) => ({ ...each, message: `${kind}: ${each.message}` }));
    return [{ path, kind, problems }];
  });
}

function checkFile(file: string, kind: ShapeCheck['kind']): Problem[] {
  const faults: Problem[] = [];
  const document = gathering(faults, () => parseJson(readText(file), file));
  if (!document) return faults.map((each) => ({ ...each, code: 'EVAL_INVALID_JSON' }));
  const { value } = document;
  const whole = (code: string, message: string): Problem[] => [
    problem(code, { file, line: 1 }, message, 'Write {"cases": […]}, with at least one case.'),
  ];
  if (value === null || value === false) return whole('EVAL_INVALID_JSON', `The file holds only ${value}.`);
  const base = Array.isArray(value) ? [] : ['cases'];
  const cases = valueAt(value, base);
  // Other tools keep a list of {query, should_trigger} under the same name.
  const entries = [cases ?? valueAt(value, ['queries'])].flat();
  if (kind === 'trigger' && entries.some((each) => isRecord(each) && 'query' in each && !('prompt' in each))) return [];
  if (!Array.isArray(cases)) return whole('EVAL_CASES_MISSING', 'There is no `cases` array.');
  if (cases.length === 0) return whole('EVAL_CASES_EMPTY', 'There are no cases.');
  return checkCases(cases, kind, (...path) => ({ file, line: document.lineOf([...base, ...path]) }));
}

function checkCases(cases: unknown[], kind: ShapeCheck['kind'], at: (...path: KeyPath) => Place): Problem[] {
  const objects = [...cases.entries()].flatMap(([index, entry]) => (isRecord(entry) ? [{ index, entry }] : []));
  const label = ({ id }: Record<string, unknown>): string => (isWords(id) ? excerpt(String(id)) : '<missing-id>');
  const seen = new Set<unknown>();
  const repeated = new Map<string, number>();
  for (const { index, entry } of objects) {
    if (typeof entry.id === 'string' && seen.has(entry.id) && !repeated.has(entry.id)) repeated.set(entry.id, index);
    seen.add(entry.id);
  }
  return [
    ...cases.flatMap((entry, index) => {
      const message = `The case at index ${index} is not an object.`;
      const fix = 'Write it as {"id": "…", "prompt": "…", …}.';
      return isRecord(entry) ? [] : problem('EVAL_CASE_NOT_OBJECT', at(index), message, fix);
    }),
    ...[...repeated.keys()].sort().map((id) => {
      const message = `The id ${excerpt(id)} is used more than once.`;
      return problem('EVAL_DUPLICATE_ID', at(repeated.get(id) ?? 0, 'id'), message, 'Give each case its own.');
    }),
    ...objects.flatMap(({ index, entry }) => {
      if (entry.split == null || SPLITS.includes(entry.split)) return [];
      const message = `The case ${label(entry)} has the split ${excerpt(JSON.stringify(entry.split))}.`;
      return problem('EVAL_SPLIT_INVALID', at(index, 'split'), message, 'Use train, validation or held-out.');
    }),
    ...objects.flatMap(({ index, entry }) => {
      const unmet = RULES[kind].filter(([key, , fits]) => !fits(valueAt(entry, key.split('.'))));
      const [first] = unmet;
      if (!first) return [];
      const message = `The case ${label(entry)} lacks a valid ${unmet.map(([key]) => `\`${key}\``).join(', ')}.`;
      const fix = unmet.map(([key, wanted]) => `Make \`${key}\` ${wanted}.`).join(' ');
      return [problem(`${kind.toUpperCase()}_CASE_INVALID`, at(index, ...first[0].split('.')), message, fix)];
    }),
  ];
}
