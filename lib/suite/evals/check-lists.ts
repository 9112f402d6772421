import { basename } from 'node:path';
import type { Grader } from '../../model/grader.ts';
import type { Meaning } from '../../model/key-table.ts';
import { isRecord } from '../../system/documents.ts';
import { countCalls, fileCheck, graderBase, literal, patternCheck, REPLY, textCheck, toolCheck } from '../checks.ts';
import { type Field, snakeCase } from '../field.ts';
import { type CheckContext, isOneCheck, judged, readCheck } from './check.ts';

/** Null where the value is not of the kind that the meaning needs. The key is then unknown. */
type ReadList = (list: Field, context: CheckContext) => Grader[] | null;

const inWords = (key: string): string => snakeCase(key).replaceAll('_', ' ');

/** For a list of texts, each of which is one check. */
function each(read: (item: Field, text: string, context: CheckContext) => Grader | [] | null): ReadList {
  return (list, context) => {
    const graders = list
      .items()
      .map((item) => (item.label() === null ? null : read(item, item.label() ?? '', context)));
    return graders.includes(null) ? null : graders.flatMap((grader) => grader ?? []);
  };
}

const sentences =
  (wanted: boolean): ReadList =>
  (list, context) => {
    if (typeof list.value === 'boolean' || typeof list.value === 'number') return null;
    if (!isRecord(list.value) || isOneCheck(list))
      return list.items().flatMap((item) => readCheck(item, context, wanted));
    const named = list.rest();
    if (!named.every(({ value }) => typeof value === 'string')) return null;
    return named.map((item) => judged(`${inWords(item.key)}: ${item.text()}`, context, wanted));
  };

const topics = (verb: string): ReadList =>
  each((_, text, context) => judged(`${verb} this, whether in these words or in substance: ${text}`, context));

const texts =
  (wanted: boolean): ReadList =>
  (list) => {
    const items = list.items();
    if (!items.every((item) => (item.label() ?? item.peek('regex').label()) !== null)) return null;
    return items.map((item) =>
      isRecord(item.value)
        ? patternCheck(item.get('regex'), { wanted, flags: 'i' })
        : textCheck(item.labels(), { wanted }),
    );
  };

/** Such a list may also name the files of the skill that should be read, which no trial creates. */
const files = (wanted: boolean): ReadList =>
  each((_, path, { fixtures }) => {
    const isInput = fixtures.some(({ to }) => to === path);
    if (!/^\S*[./]\S*$/.test(path) || /^references\/|SKILL\.md$/.test(path) || (isInput && !wanted)) return null;
    return fileCheck(isInput || path.includes('/') ? path : `**/${path}`, wanted, fixtures);
  });

/** The meanings of a case's key that are checks. */
export const CHECK_LISTS: Partial<Record<Meaning<''>, ReadList>> = {
  assertions: sentences(true),
  forbidden_behaviors: sentences(false),
  expected_repo_state: each(({ key }, text, context) =>
    judged(`${text} (${inWords(key).replace(/^(expected|should) /, '')})`, context),
  ),
  judged: ({ key, value }, context) => [
    judged(`The work agrees with this. ${inWords(key)}: ${JSON.stringify(value)}`, context),
  ],
  must_include: topics('Includes'),
  must_avoid: topics('Leaves out'),
  must_contain: texts(true),
  must_not_contain: texts(false),
  contains_any: (list) =>
    list.labels().length === list.items().length ? [textCheck(list.labels(), { wanted: true })] : null,
  required_regex: each((item) => patternCheck(item, { wanted: true })),
  forbidden_regex: each((item) => patternCheck(item, { wanted: false })),
  max_words: each((_, most) => {
    const tooMany = { pattern: `^\\s*(?:\\S+\\s+){${most}}\\S`, flags: '', match: 'not_contains' } as const;
    return /^\d+$/.test(most)
      ? { type: 'regex', ...graderBase(`Has at most ${most} words`), target: REPLY, ...tooMany }
      : null;
  }),
  expected_files: files(true),
  forbidden_files: files(false),
  expected_tools: each((item) => toolCheck(item, true)),
  forbidden_tools: each((item) => toolCheck(item, false)),
  expected_script: each((_, path) => {
    if (/^none$/i.test(path)) return [];
    if (/\s/.test(path)) return null;
    // The script is the skill's, so a baseline is not marked down for leaving it out.
    return { ...countCalls(`Runs ${path}`, 'Bash'), withOnly: true, inputMatch: literal(basename(path)) };
  }),
};

/** Whether a key of a case says what its work must be. */
export function isCheckKey({ key, words }: Field): boolean {
  const meaning = words.case.meaning(key) ?? 'remark';
  return meaning in CHECK_LISTS || ['expected', 'expected_output', 'result_shape'].includes(meaning);
}
