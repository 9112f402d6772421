import type { Fixture } from '../../model/case.ts';
import type { Grader, Source } from '../../model/grader.ts';
import { refuse } from '../../model/problem.ts';
import { isRecord } from '../../system/documents.ts';
import { excerpt } from '../../system/text.ts';
import { equalsCheck, fileCheck, patternCheck, REPLY, type Search, textCheck, toolCheck, yesOrNo } from '../checks.ts';
import type { Field } from '../field.ts';
import { type CheckType, checkListNamed, checkTypeNamed, SPELLINGS } from './spellings.ts';

export interface CheckContext {
  /** What the judge is shown. */
  evidence: Source;
  reference: string | null;
  fixtures: Fixture[];
}

const KEYS = SPELLINGS.check;
const THE_REPLY = /^(output|response|reply|answer|stdout|final(_\w+)?|last_message|text|content)$/i;

export function judged(text: string, { evidence, reference }: CheckContext, wanted = true): Grader {
  return yesOrNo('', wanted ? text : `This does not happen: ${text}`, evidence, reference);
}

export function looksLikeRegex(text: string): boolean {
  return /\\[a-zA-Z.([]|\.[*+?]|\w\|\w|^\^|\$$|\(\?|\[[^\]]*-[^\]]*\]/.test(text);
}

/** Reads one entry of a list of checks: a sentence, or a map. A check that code can decide is not given to the judge. */
export function readCheck(check: Field, context: CheckContext, wanted = true): Grader[] {
  if (!isRecord(check.value)) return [judged(check.text() ?? notASentence(check), context, wanted)];
  const stated = check.get(...KEYS.type).label();
  // `check` holds the type in some suites, and the sentence in others.
  const inCheck = checkTypeNamed(check.peek('check').label() ?? '') ? check.get('check').label() : null;
  const sentence = sentenceIn(check);
  const weight = check.amount(...KEYS.weight) ?? 1;
  const value = check.peek(...KEYS.value);
  const typed = checkTypeNamed(inCheck ?? stated ?? '') ?? (stated ? null : typeByKey(value));
  const graders =
    (typed && byCode(check, typed.type, typed.wanted === wanted, context)?.map(withText(sentence))) ??
    byJudge(check, sentence, typed?.type === 'judge' ? null : stated, context, wanted);
  return graders.map((grader) => ({ ...grader, weight: weight / graders.length }));
}

function sentenceIn(check: Field): string | null {
  const field = check.unclaimed(KEYS.sentence).find((each) => each.label());
  return field ? check.take(field).label() : null;
}

function withText(sentence: string | null): (grader: Grader) => Grader {
  return (grader) => (sentence ? { ...grader, text: `${sentence} (${grader.text})` } : grader);
}

function typeByKey({ key, blank }: Field): { type: CheckType; wanted: boolean } | null {
  if (blank) return null;
  if (/^(regex|pattern)/i.test(key)) return { type: 'regex', wanted: true };
  return /^(contains|substring|phrase|keyword)/i.test(key) ? { type: 'text', wanted: true } : null;
}

/** Null where the check lacks what its type needs, as when `type` is only a label on a sentence. */
function byCode(check: Field, type: CheckType, asked: boolean, context: CheckContext): Grader[] | null {
  const value = check.peek(...KEYS.value);
  const where = check.peek(...KEYS.path).label();
  const path = where && !THE_REPLY.test(where) ? where : null;
  const isPlain = !value.blank && value.items().every((each) => each.label() !== null);
  const inFile = /^file/i.test(check.peek(...KEYS.type).label() ?? '');
  const paths = path ? [path] : isPlain ? value.labels() : [];
  if (!where && !check.peek(...KEYS.path).blank) return null;
  if (type === 'judge' || (type === 'file' ? paths.length === 0 : !isPlain)) return null;
  // A word such as "commit_message" or a glob names no one file to search.
  if (type !== 'file' && (path ? !/^[^*?]*[./][^*?]*$/.test(path) : inFile)) return null;
  if (isPlain && !(type === 'file' && path)) check.take(value);
  check.get(...KEYS.path);
  const isNegated = check.flag('negate', 'invert', 'not') === true || check.flag('expected') === false;
  const wanted = asked !== isNegated;
  const search: Search = { wanted, target: path ? { source: 'file', path } : REPLY, ...flagsOf(check) };
  if (type === 'file') return paths.map((each) => fileCheck(each, wanted, context.fixtures));
  if (type === 'any-text' || check.peek('match', 'mode').label() === 'any') {
    check.get('match', 'mode');
    return [textCheck(value.labels(), search)];
  }
  return value.items().map((each) => {
    const text = String(each.value);
    if (type === 'tool') return toolCheck(each, wanted);
    if (type === 'equals') return equalsCheck(text, search);
    const isRegex = type === 'regex' || (/^(pattern|regex)/i.test(each.key) && looksLikeRegex(text));
    return isRegex ? patternCheck(each, search) : textCheck([text], search);
  });
}

function flagsOf(check: Field): Pick<Search, 'flags'> {
  const flags = check.get('flags').label();
  const sensitive = check.flag('case_sensitive');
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
  const program = check.peek(...KEYS.program);
  if (!program.blank) {
    const message = `A check runs a program of its own (\`${program.key}\`), which this format has no way to start.`;
    refuse('CHECK_UNUSABLE', program.place, message, 'Make it a `command` grader in a case.yaml.');
  }
  const rubric = type === null && !sentence ? check.get('value', 'expected', 'prompt').label() : null;
  const name = check.peek('name').label();
  const text = sentence ?? rubric ?? (name?.includes(' ') ? name : null);
  if (!text && type) {
    const message = `A check has the type "${excerpt(type, 40)}", which cannot be checked as it stands, and no sentence for the judge.`;
    refuse('CHECK_UNUSABLE', check.place, message, 'Add `"text"`, with what is true of a good reply.');
  }
  const isDetail = ({ key, value, blank }: Field): boolean =>
    !blank && value !== true && !(KEYS.path.includes(key) && THE_REPLY.test(String(value)));
  const fields = check.unclaimed([...KEYS.value, ...KEYS.path, ...KEYS.details]).map((field) => check.take(field));
  const details = fields
    .filter(isDetail)
    .map(({ key, value }) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  const said = details.length > 0 ? ` (${[...(type ? [`type: ${type}`] : []), ...details].join('; ')})` : '';
  return [judged((text ?? notASentence(check)) + said, context, wanted)];
}

function notASentence(check: Field): never {
  return check.reject('a sentence', 'Write a string, or `{"text": "…"}`, that is true of a good reply.');
}

/** Whether a map is one check, and not several by name. */
export function isOneCheck(field: Field): boolean {
  return (
    !field.peek(...KEYS.sentence, ...KEYS.type).blank &&
    !field.keys().some((key) => key.includes('_') && checkListNamed(key))
  );
}
