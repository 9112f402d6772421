import type { Case } from '../../model/case.ts';
import type { ImproveRejection } from '../../model/improvement.ts';
import { rejection } from '../../model/search.ts';
import type { Document } from './documents.ts';

/** So many words in a row are a copy. */
const RUN = 8;
/** A shorter text is copied only whole. Below this it is a phrase that any rule on the subject would use. */
const SHORTEST = 4;

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** Case, punctuation and Markdown do not hide a copy. Each line is segmented apart, since a long text is slow. */
function wordsOf(text: string): string[] {
  const lines = text.normalize('NFKC').toLowerCase().replace(/[_'’]/g, ' ').split('\n');
  return lines.flatMap((line) => [...segmenter.segment(line)].flatMap((each) => (each.isWordLike ? each.segment : [])));
}

function runsOf(words: string[], length: number): string[] {
  return words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(' '));
}

function patternsOf({ graders }: Case): string[] {
  return graders.flatMap((grader) =>
    grader.type === 'regex' && grader.match !== 'not_contains' ? grader.pattern : [],
  );
}

/** A pattern that is short, or that several tasks share, is what a rule of the skill should ask for, and no answer. */
function answersOf(testCase: Case, cases: Case[]): string[] {
  const others = cases.filter((each) => each !== testCase && (!each.group || each.group !== testCase.group));
  const shared = new Set(others.flatMap(patternsOf));
  const patterns = patternsOf(testCase)
    .filter((pattern) => !shared.has(pattern))
    .map((pattern) => pattern.replace(/\\[a-z]/gi, ' '))
    .filter((pattern) => wordsOf(pattern).length >= RUN);
  return [...patterns, ...testCase.graders.flatMap((grader) => (grader.type === 'judge' && grader.reference) || [])];
}

/** Whether the edited skill holds words of a case that it did not hold before. */
export function copiedCase(documents: Document[], edited: Document[], cases: Case[]): ImproveRejection | null {
  const textOf = (all: Document[]): string[] => wordsOf(all.map(({ text }) => text).join('\n'));
  const [before, after] = [textOf(documents), textOf(edited)];
  const added = new Set<string>();
  for (let length = SHORTEST; length <= RUN; length++) {
    const known = new Set(runsOf(before, length));
    for (const run of runsOf(after, length)) if (!known.has(run)) added.add(run);
  }
  const isCopied = (text: string): boolean => {
    const words = wordsOf(text.replace(/^\/\S+/, ''));
    return words.length >= SHORTEST && runsOf(words, Math.min(RUN, words.length)).some((run) => added.has(run));
  };
  for (const testCase of cases) {
    const { action, id } = testCase;
    if ('prompt' in action && [action.prompt, ...action.turns].some(isCopied))
      return rejection('copies-case', "It copies a case's prompt.", id);
    if (answersOf(testCase, cases).some(isCopied)) return rejection('copies-case', "It copies a case's answer.", id);
  }
  return null;
}
