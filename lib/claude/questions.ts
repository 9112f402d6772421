import { isRecord } from '../system/documents.ts';

const simplify = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

/** The answer whose key is the longest to occur in the question, ignoring case and punctuation. */
export function answerTo(question: string, answers: Record<string, string>): string | undefined {
  const asked = simplify(question);
  return Object.entries(answers)
    .filter(([key]) => asked.includes(simplify(key)))
    .sort(([a], [b]) => b.length - a.length)[0]?.[1];
}

/** The questions in an AskUserQuestion call. */
export function questionsIn(input: Record<string, unknown>): string[] {
  return [input.questions].flat().flatMap((each) => (isRecord(each) ? [String(each.question)] : []));
}
