import { type Source, type TextGrader, type Verdict, verdictOf } from '../model/grader.ts';
import type { StoredFile } from '../model/trial.ts';
import { attempt } from '../system/attempt.ts';
import { answerMessages, wholeAnswer } from './answer.ts';
import type { Evidence } from './evidence.ts';
import { UNKNOWN_KIND } from './file-items.ts';
import { mockCallLines } from './mock-calls.ts';

/** The verdict of any grader whose source does not exist. Null where there is something to grade. */
export function missingSource(source: Source, evidence: Evidence): Verdict | null {
  if (source.source === 'mock_calls' && !evidence.trial.mock_calls)
    return verdictOf(false, 'No mock is active in this arm.');
  if (source.source === 'file' && !evidence.file(source.path))
    return verdictOf(false, `The file ${source.path} does not exist.`);
  return null;
}

/** The text of a file or document. Throws for a file that has none to read, since a check on it could only guess. */
export async function fileText(file: StoredFile, evidence: Evidence): Promise<string> {
  const content = await evidence.read(file);
  if ('text' in content) return content.text;
  if (content.kind === 'picture') throw new Error(`${file.path} is a picture, which only the judge can read.`);
  const bytes = evidence.content(file);
  if (bytes.includes(0)) throw new Error(`${file.path} is ${UNKNOWN_KIND}, so it cannot be checked.`);
  // Text in an older encoding, such as Latin-1, whose ASCII reads the same.
  return bytes.toString();
}

/**
 * Grades a grader's source by `check`. With `anyMessage`, one message that passes by itself is enough for an answer
 * of several: a check of form cannot hold for "Let me look." and the JSON after it together.
 */
export async function gradeText(
  grader: TextGrader,
  evidence: Evidence,
  check: (text: string) => Verdict,
  anyMessage: boolean,
): Promise<Verdict> {
  const { target } = grader;
  if (target.source !== 'last_message' && target.source !== 'output')
    return missingSource(target, evidence) ?? check(await sourceText(target, evidence));
  const messages = await answerMessages(evidence);
  const onAnswer = (): Verdict => {
    const whole = check(wholeAnswer(messages));
    if (whole.result === 'pass' || !anyMessage) return whole;
    const alone = messages.map((message) => check(message));
    return alone.findLast(({ result }) => result === 'pass') ?? whole;
  };
  if (grader.wholeAnswer || target.source === 'output') return onAnswer();
  const verdict = check(evidence.lastMessage);
  if (wholeAnswer(messages) === evidence.lastMessage) return verdict;
  // A pattern may run out of time on the longer text, which must not cost the verdict on the short one.
  const other = attempt(onAnswer);
  if (!other || other.result === verdict.result || other.result === 'skipped') return verdict;
  const note = `An earlier message would have made it ${other.result}, but last_message is only the last block of text.`;
  return { ...verdict, explanation: `${verdict.explanation} ${note}` };
}

async function sourceText(
  source: Exclude<Source, { source: 'last_message' | 'output' }>,
  evidence: Evidence,
): Promise<string> {
  switch (source.source) {
    case 'trace':
      return evidence.rawTrace();
    case 'mock_calls':
      return mockCallLines(evidence);
    case 'files':
      return evidence.createdPaths().join('\n');
    case 'file': {
      const file = evidence.file(source.path);
      return file ? fileText(file, evidence) : '';
    }
  }
}
