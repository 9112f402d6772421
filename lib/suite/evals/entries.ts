import { isRecord } from '../../system/documents.ts';
import { type Field, snakeCase } from '../field.ts';
import { isCheckKey } from './check-lists.ts';

/** One case as it stands in its file: a map, or just the request. */
export interface Entry {
  field: Field;
  /** What the list that holds it says: `should_not_trigger`, for one. */
  expect: 'fire' | 'quiet' | null;
  /** The skill that a map above it names. */
  skill: Field | null;
  /** The key of a map above it, which may be a skill's name. */
  heading: string | null;
  /** The heading stands under `skills`, so it must be one. */
  isSkillHeading: boolean;
  /** A map above it records the outcome of a run. */
  isInResult: boolean;
  /** Entries of one list share this. */
  list: unknown;
}

type Above = Pick<Entry, 'expect' | 'skill' | 'heading' | 'isSkillHeading' | 'isInResult'>;

/** What holds for an entry with nothing above it. */
export const AT_TOP: Above = { expect: null, skill: null, heading: null, isSkillHeading: false, isInResult: false };

const MAX_DEPTH = 4;
/** What a runner adds to a case when it writes down the outcome. */
const RESULT_KEY =
  /^(trigger_rate|pass_rate|passed|pass|score|triggered|response|actual(_\w+)?|got|duration(_\w+)?|elapsed(_\w+)?|total_tokens)$/;

/**
 * Finds the cases of a file by its shape: one case, a list, several lists, or lists by skill or by whether the skill
 * should fire. It takes the keys that lead to them.
 */
export function entriesIn(root: Field): Entry[] {
  if (Array.isArray(root.value)) return fromList(root, AT_TOP, 0);
  const main = root.peek(...root.words.case.keys('evals'));
  if (Array.isArray(main.value) && !main.blank) {
    return [...fromList(root.take(main), AT_TOP, 1), ...fromMap(root, AT_TOP, 0)];
  }
  const single = isCase(root) && hasExpectation(root) ? [{ field: root, ...AT_TOP, list: null }] : [];
  // A file's `task` or `text` may only describe the lists below it.
  const listed = single.length > 0 && !root.peek('prompt', 'query', 'question').blank ? [] : fromMap(root, AT_TOP, 0);
  return listed.length > 0 ? listed : single;
}

/** The prompt, wherever the case keeps it. */
export function promptField(entry: Field): Field {
  const own = entry.words.case
    .keys('prompt')
    .map((key) => entry.peek(key))
    .find((each) => typeof each.value === 'string' && !each.blank);
  return own ?? entry.peek('prompt', 'task');
}

export function isCase(field: Field): boolean {
  if (!isRecord(field.value)) return false;
  const nested = field.peek(...field.words.case.keys('inputs'), 'input');
  return [promptField(field), promptField(nested), field.peek('turns', 'messages', 'conversation')].some(
    ({ blank }) => !blank,
  );
}

/** Whether it says anything of what should happen. A bare list of requests, or of database queries, is no suite. */
export function hasExpectation(field: Field): boolean {
  const ofChoice = field.words.case.keys('should_trigger', 'expected_skill', 'forbidden_skills', 'skill');
  return field.peek(...ofChoice).value !== undefined || field.keys().some((key) => isCheckKey(field.peek(key)));
}

export function isResult(field: Field): boolean {
  return field.rest().some(({ key, blank }) => !blank && RESULT_KEY.test(snakeCase(key)));
}

function fromList(list: Field, above: Above, depth: number): Entry[] {
  return list.items().flatMap((field) => {
    const group = isCase(field) ? [] : fromMap(field, above, depth + 1);
    return group.length > 0 ? group : [{ field, ...above, list: list.value }];
  });
}

function fromMap(map: Field, outer: Above, depth: number): Entry[] {
  if (depth > MAX_DEPTH) return [];
  const named = map.peek(...map.words.case.keys('skill', 'expected_skill'));
  const skill = depth > 0 && (named.label() || named.value === null) ? named : null;
  const isInResult = outer.isInResult || (depth > 0 && isResult(map));
  const entries = map.rest().flatMap((child) => {
    const meaning = map.words.case.meaning(child.key);
    const expect = meaning === 'should_trigger' ? 'fire' : meaning === 'should_not_trigger' ? 'quiet' : null;
    const isUsual = meaning === 'evals';
    const heading = expect || isUsual ? outer.heading : child.key;
    const isSkillHeading = heading === outer.heading ? outer.isSkillHeading : outer.heading === 'skills';
    const above: Above = {
      expect: expect ?? outer.expect,
      skill: skill ?? outer.skill,
      heading,
      isSkillHeading,
      isInResult,
    };
    const found = /^(_|meta)/.test(child.key)
      ? []
      : fromValue(child, above, depth, Boolean(expect || (skill && isUsual)));
    if (found.length > 0) map.take(child);
    return found;
  });
  if (skill && entries.length > 0) map.take(skill);
  return entries;
}

function fromValue(child: Field, above: Above, depth: number, takesStrings: boolean): Entry[] {
  if (!Array.isArray(child.value)) return isRecord(child.value) ? fromMap(child, above, depth + 1) : [];
  if (isCheckKey(child) && !takesStrings) return [];
  const entries = fromList(child, above, depth + 1);
  const counts = ({ field, expect, skill, list }: Entry): boolean =>
    typeof field.value === 'string'
      ? takesStrings || list !== child.value
      : isCase(field) && (hasExpectation(field) || expect !== null || skill !== null);
  return entries.some(counts) ? entries : [];
}
