import { orElse, type Place } from '../model/problem.ts';
import { readText } from '../system/text.ts';

/** A file's text, for telling whether it is a suite. One that cannot be read gives no sign of being one. */
export function peek(file: string): string {
  return orElse(() => readText(file), '');
}

/** Where some words first stand in a suite's file, or in its other parts. */
export function placeOfWords(words: string, file: string, parts: string[]): Place {
  const holder = [file, ...parts].find((each) => peek(each).includes(words));
  const text = holder ? peek(holder) : '';
  return { file: holder ?? file, line: text.slice(0, Math.max(0, text.indexOf(words))).split('\n').length };
}
