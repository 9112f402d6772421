import { eld } from 'eld/extrasmall';
import { type LanguageGrader, type Verdict, verdictOf } from '../model/grader.ts';
import type { Evidence } from './evidence.ts';
import { gradeText } from './source-text.ts';

const FEWEST_LETTERS = 20;
const NOT_PROSE = [
  /^ *(```|~~~).*?(^ *\1|(?![\s\S]))/gms, // code blocks
  /`[^`\n]*`|"[^"\n]*"|“[^”\n]*”/g, // inline code and quoted text
  /^ *>.*|^( {4}|\t)(?![ \t]*([-*+]|\d+\.) ).*/gm, // block quotes and indented code
  /\b\w{0,40}(Error|Exception):.*/g,
  /(?<![!-~])[!-~]{0,200}([/\\_]|\w\.\w)[!-~]*/g, // paths, addresses and identifiers
];

export function proseOf(text: string): string {
  return NOT_PROSE.reduce((rest, pattern) => rest.replace(pattern, ' '), text);
}

export function gradeLanguage(grader: LanguageGrader, evidence: Evidence): Promise<Verdict> {
  return gradeText(grader, evidence, (text) => checkLanguage(grader.expect, text), false);
}

function checkLanguage(expect: string, text: string): Verdict {
  const prose = proseOf(text);
  // One character of Chinese, Japanese or Korean says as much as a few letters.
  const letters =
    (prose.match(/\p{L}/gu)?.length ?? 0) +
    2 * (prose.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu)?.length ?? 0);
  const detected = eld.detect(prose);
  if (letters < FEWEST_LETTERS || !detected.isReliable())
    return { result: 'skipped', explanation: 'Undecided: there is too little prose to tell.' };
  return verdictOf(
    detected.language === expect,
    `The prose is in "${detected.language}", and "${expect}" was expected.`,
  );
}
