import { basename } from 'node:path';
import type { Grader } from '../../model/grader.ts';
import { isRecord } from '../../system/documents.ts';
import { fileCheck, graderBase, literal, patternCheck, textCheck, toolCheck } from '../checks.ts';
import { type Field, snakeCase } from '../field.ts';
import { type CheckContext, isOneCheck, judged, looksLikeRegex, readCheck } from './check.ts';
import type { CheckList } from './spellings.ts';

/** Reads the value of a key that names a list of checks. Null where the value is not of the kind that the key promises. */
export function readCheckList(list: Field, { kind, wanted, about }: CheckList, context: CheckContext): Grader[] | null {
  if (kind === 'sentence' && !about) return readSentences(list, wanted, context);
  const items = list.items();
  if (!items.every((each) => each.label() !== null)) return null;
  const texts = list.labels();
  const topic = (text: string): Grader =>
    judged(`${wanted ? 'Includes' : 'Leaves out'} this, whether in these words or in substance: ${text}`, context);
  switch (kind) {
    case 'sentence':
      return texts.every(isSentence) ? texts.map((text) => judged(`${text} (${about})`, context, wanted)) : null;
    case 'topic':
      return texts.map(topic);
    case 'text':
      return texts.map((text) => textCheck([text], { wanted }));
    case 'any-text':
      return [textCheck(texts, { wanted })];
    case 'regex':
      return items.map((each) => patternCheck(each, { wanted }));
    case 'pattern':
      // The word means regular expressions to some authors, and ways of doing things to others.
      return texts.some(looksLikeRegex) ? items.map((each) => patternCheck(each, { wanted })) : texts.map(topic);
    case 'file':
      return readFiles(list, wanted, context);
    case 'tool':
      return items.map((each) => toolCheck(each, wanted));
    case 'script':
      return texts.map(runsScript);
  }
}

/** Several words, or several characters of a script that is written without spaces. */
function isSentence(text: string): boolean {
  return /\S\s+\S|[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]{4}/u.test(text);
}

function readSentences(list: Field, wanted: boolean, context: CheckContext): Grader[] | null {
  if (typeof list.value === 'boolean' || typeof list.value === 'number') return null;
  if (!isRecord(list.value) || isOneCheck(list))
    return list.items().flatMap((each) => readCheck(each, context, wanted));
  const named = list.rest();
  if (!named.every(({ value }) => typeof value === 'string')) return null;
  return named.map((each) => judged(`${snakeCase(each.key).replaceAll('_', ' ')}: ${each.text()}`, context, wanted));
}

/** Such a list may also name the files of the skill that should be read, which no trial creates. */
function readFiles(list: Field, wanted: boolean, { fixtures }: CheckContext): Grader[] | null {
  const paths = list.labels();
  const isOutput = (path: string): boolean => /^[^\s]*[./][^\s]*$/.test(path) && !/^references\/|SKILL\.md$/.test(path);
  const isInput = (path: string): boolean => fixtures.some(({ to }) => to === path);
  if (!paths.every(isOutput) || (!wanted && paths.some(isInput))) return null;
  return paths.map((path) => fileCheck(isInput(path) || path.includes('/') ? path : `**/${path}`, wanted, fixtures));
}

/** The script is the skill's, so a baseline is not marked down for leaving it out. */
function runsScript(path: string): Grader {
  const base = { ...graderBase(`Runs ${path}`), withOnly: true };
  return {
    type: 'tool_used',
    ...base,
    tool: 'Bash',
    inputMatch: literal(basename(path)),
    min: 1,
    max: null,
    outcome: null,
  };
}
