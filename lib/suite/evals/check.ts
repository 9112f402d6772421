import type { Fixture } from '../../model/case.ts';
import type { Grader, Source } from '../../model/grader.ts';
import type { Meaning } from '../../model/key-table.ts';
import { refuse } from '../../model/problem.ts';
import { isRecord } from '../../system/documents.ts';
import { equalsCheck, fileCheck, patternCheck, REPLY, type Search, textCheck, toolCheck, yesOrNo } from '../checks.ts';
import type { Field } from '../field.ts';
import { isRemark, type UnusedKeys } from '../unused-keys.ts';

export interface CheckContext {
  /** What the judge is shown. */
  evidence: Source;
  reference: string | null;
  fixtures: Fixture[];
  unusedKeys: UnusedKeys;
}

type Type = Meaning<'type.'>;

const THE_REPLY = /^(output|response|reply|answer|stdout|final(_\w+)?|last_message|text|content)$/i;
/** The type that each negation turns round. */
const NEGATIONS: Partial<Record<Type, Type>> = {
  not_contains: 'contains',
  file_not_contains: 'file_contains',
  not_regex: 'regex',
  not_equals: 'equals',
  file_not_exists: 'file_exists',
  tool_not_used: 'tool_used',
  forbidden_behavior: 'llm_judge',
};
const SOUGHT = ['value', 'phrase', 'pattern', 'regex'] as const;

const keysOf = (check: Field, ...meanings: Meaning<'assertion.'>[]): string[] =>
  check.words.assertion.keys(...meanings);

export function judged(text: string, { evidence, reference }: CheckContext, wanted = true): Grader {
  return yesOrNo('', wanted ? text : `This does not happen: ${text}`, evidence, reference);
}

/** Whether a map is one check, and not several by name. */
export function isOneCheck(field: Field): boolean {
  const isOtherList = ({ key, value, words }: Field): boolean =>
    Array.isArray(value) && !words.assertion.meaning(key) && words.case.meaning(key) !== 'remark';
  return !field.peek(...keysOf(field, 'text', 'type')).blank && !field.rest().some(isOtherList);
}

/** Reads one entry of a list of checks: a sentence, or a map. A check that code can decide is not given to the judge. */
export function readCheck(check: Field, context: CheckContext, asked = true): Grader[] {
  if (!isRecord(check.value)) return readWords(check, context, asked);
  const { words } = check;
  const labelled = check.get(...keysOf(check, 'type')).label();
  // `check` holds the type in some suites, and the sentence in others.
  const stated = (words.type.meaning(check.peek('check').label() ?? '') && check.get('check').label()) || labelled;
  const said = check.unclaimed(keysOf(check, 'text')).find((each) => each.label());
  const sentence = said ? check.take(said).label() : null;
  const weight = check.amount(...keysOf(check, 'weight')) ?? 1;
  const hard = check.flag(...keysOf(check, 'critical')) === true;
  const wanted = asked !== (check.flag(...keysOf(check, 'negate')) === true || check.flag('expected') === false);
  const value = check.peek(...keysOf(check, ...SOUGHT));
  const sought = value.blank ? undefined : words.assertion.meaning(value.key);
  const byKey = sought === 'phrase' ? 'contains' : sought === 'pattern' || sought === 'regex' ? 'regex' : 'llm_judge';
  const meaning = stated ? words.type.meaning(stated) : byKey;
  if (stated && !meaning) context.unusedKeys.unknown(`type.${stated}`, check, 'llm_judge');
  const type = meaning === 'remark' ? byKey : (meaning ?? 'llm_judge');
  const coded = byCode(check, value, NEGATIONS[type] ?? type, wanted === !NEGATIONS[type], context);
  const read =
    coded?.map((grader) => (sentence ? { ...grader, text: `${sentence} (${grader.text})` } : grader)) ??
    byJudge(check, sentence, stated, context, wanted === (type !== 'forbidden_behavior'));
  const left = check.rest().filter(({ blank }) => !blank);
  for (const each of left) check.take(each);
  const others = left.filter(({ key }) => words.assertion.meaning(key) !== 'details');
  const isUnknown = context.unusedKeys.account(others, 'assertion.');
  // A key that was not used may change what all the others mean, so the judge reads the assertion whole.
  const graders = read[0] && (isUnknown || others.length < left.length) ? [judgedWhole(check, context, asked)] : read;
  const hasRemark = left.some(({ key }) => words.assertion.meaning(key) === 'remark');
  if (graders.length === 0 && !stated && !isUnknown && !hasRemark) notASentence(check);
  return graders.map((grader) => ({ ...grader, hard, weight: weight / graders.length }));
}

function judgedWhole({ value, words }: Field, context: CheckContext, wanted: boolean): Grader {
  const meaningOf = (key: string) => words.assertion.meaning(key) ?? (isRemark(key, words) ? 'remark' : null);
  const said = Object.entries(isRecord(value) ? value : {}).filter(([key]) => meaningOf(key) !== 'remark');
  return judged(`The work passes this check: ${JSON.stringify(Object.fromEntries(said))}`, context, wanted);
}

/** A sentence, or an assertion in the short form `some_type:value`. */
function readWords(check: Field, context: CheckContext, wanted: boolean): Grader[] {
  const text = check.text() ?? notASentence(check);
  const [, type, value = ''] = /^([a-z]+(?:_[a-z]+)+):(\S.*)$/s.exec(text) ?? [];
  const meaning = type && check.words.type.meaning(type);
  if (type && !meaning) context.unusedKeys.unknown(`type.${type}`, check, 'llm_judge');
  if (meaning === 'contains' || meaning === 'not_contains')
    return [textCheck([value], { wanted: wanted === (meaning === 'contains') })];
  return meaning === 'remark' ? [] : [judged(text, context, wanted)];
}

/** Null where the check lacks what its type needs, as when `type` is only a label on a sentence. */
function byCode(check: Field, value: Field, type: Type, wanted: boolean, context: CheckContext): Grader[] | null {
  const place = check.peek(...keysOf(check, 'path'));
  const where = place.label();
  const path = where && !THE_REPLY.test(where) ? where : null;
  const isPlain = !value.blank && value.items().every((each) => each.label() !== null);
  const isOfFile = type === 'file_exists';
  const paths = path ? [path] : isPlain ? value.labels() : [];
  if (type === 'llm_judge' || (!where && !place.blank) || (isOfFile ? paths.length === 0 : !isPlain)) return null;
  // A word such as "commit_message" or a glob names no one file to search.
  if (!isOfFile && (path ? !/^[^*?]*[./][^*?]*$/.test(path) : type === 'file_contains')) return null;
  const sought = check.words.assertion.meaning(value.key);
  const isRegex = (text: string): boolean =>
    sought === 'regex' || (sought === 'pattern' && /[\\^$.*+?()[\]{}|]/.test(text));
  const isAny = type === 'contains_any' || check.peek('match', 'mode').label() === 'any';
  if (isAny && value.labels().some(isRegex)) return null;
  if (isPlain && !(isOfFile && path)) check.take(value);
  check.take(place);
  const search: Search = { wanted, target: path ? { source: 'file', path } : REPLY, ...flagsOf(check) };
  if (isOfFile) return paths.map((each) => fileCheck(each, wanted, context.fixtures));
  if (isAny) {
    check.get('match', 'mode');
    return [textCheck(value.labels(), search)];
  }
  return value.items().map((each) => {
    const text = String(each.value);
    if (type === 'tool_used') return toolCheck(each, wanted);
    if (type === 'equals') return equalsCheck(text, search);
    if (type === 'regex' && sought !== 'regex') return patternCheck(each, search);
    return isRegex(text) ? patternCheck(each, { flags: 'i', ...search }) : textCheck([text], search);
  });
}

function flagsOf(check: Field): Pick<Search, 'flags'> {
  const flags = check.get('flags').label();
  const sensitive = check.flag(...keysOf(check, 'case_sensitive'));
  const insensitive = check.flag('ignore_case', 'case_insensitive');
  if (flags) return { flags: /ignorecase/i.test(flags) ? 'i' : flags.replace(/[^imsu]/g, '') };
  if (sensitive === true || insensitive === false) return { flags: '' };
  return sensitive === false || insensitive === true ? { flags: 'i' } : {};
}

/** The judge is given whatever else the check says of what to look for. */
function byJudge(
  check: Field,
  sentence: string | null,
  type: string | null,
  context: CheckContext,
  wanted: boolean,
): Grader[] {
  const program = check.peek(...keysOf(check, 'command'));
  if (!program.blank) {
    const message = `A check runs a program of its own (\`${program.key}\`), which this format has no way to start.`;
    refuse('CHECK_UNUSABLE', program.place, message, 'Make it a `command` grader in a case.yaml.');
  }
  const meaning = type ? check.words.type.meaning(type) : 'llm_judge';
  const isForJudge = meaning === 'llm_judge' || meaning === 'forbidden_behavior';
  // Under a type of the project's own, the value may be a number or a word, and the type says what it is.
  const rubric = isForJudge && !sentence ? check.peek('value', 'expected', 'prompt') : null;
  const name = check.peek('name').label();
  const text =
    sentence ?? (rubric?.label()?.includes(' ') ? check.take(rubric).label() : name?.includes(' ') ? name : null);
  const isDetail = ({ key, value, blank }: Field): boolean =>
    !blank && value !== true && !(check.words.assertion.meaning(key) === 'path' && THE_REPLY.test(String(value)));
  const details = check
    .unclaimed([...keysOf(check, ...SOUGHT, 'path'), 'check', ...keysOf(check, 'details')])
    .map((field) => check.take(field))
    .filter(isDetail)
    .map(({ key, value }) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  // Beside `not_contains`, the sentence may be the very text that must not occur.
  const needsType = details.length > 0 || (!isForJudge && meaning !== undefined && meaning in NEGATIONS);
  const said = [...(type && (needsType || !text) ? [`type: ${type}`] : []), ...details].join('; ');
  if (text) return [judged(said ? `${text} (${said})` : text, context, wanted)];
  if (type ? isForJudge : !check.peek(...keysOf(check, 'details')).blank)
    return [judged(`The work passes this check: ${said}`, context, wanted)];
  if (meaning && meaning !== 'remark' && type) context.unusedKeys.unknown(`type.${type}`, check, 'llm_judge');
  return [];
}

function notASentence(check: Field): never {
  return check.reject('a sentence', 'Write a string, or `{"text": "…"}`, that is true of a good reply.');
}
