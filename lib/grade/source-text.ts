import { type Source, type Verdict, verdictOf } from '../model/grader.ts';
import { decodeText } from '../system/text.ts';
import type { Evidence } from './evidence.ts';
import { createdPaths, exhibitsOf } from './exhibits.ts';
import { imageOf, imageType } from './images.ts';
import { mockCallLines } from './mock-calls.ts';

const NO_MOCK = 'No mock is active in this arm.';

/** The verdict of a judge's grader whose source is not there to be shown. Null where the judge can decide. */
export function nothingToJudge(source: Source, evidence: Evidence): Verdict | null {
  if (source.source === 'mock_calls' && !evidence.trial.mock_calls) return verdictOf(false, NO_MOCK);
  if (source.source !== 'file') return null;
  const file = evidence.file(source.path);
  if (!file) return verdictOf(false, `The file ${source.path} does not exist.`);
  const content = evidence.content(file);
  if (decodeText(content) !== null || imageOf(content)) return null;
  return imageType(content)
    ? { result: 'error', explanation: `The image ${source.path} is over 3.75 MB, too large for the judge.` }
    : verdictOf(false, `The file ${source.path} is neither text nor an image.`);
}

/** The whole text that a code grader looks at, or why there is none, which fails the grader. */
export async function sourceText(source: Source, evidence: Evidence): Promise<{ text: string } | { missing: string }> {
  switch (source.source) {
    case 'last_message':
      return { text: evidence.reply };
    case 'output':
      return { text: (await exhibitsOf(source, evidence)).map(({ text }) => text).join('\n') };
    case 'trace':
      return { text: await rawTrace(evidence) };
    case 'mock_calls':
      return evidence.trial.mock_calls ? { text: mockCallLines(evidence) } : { missing: NO_MOCK };
    case 'files':
      return { text: createdPaths(evidence).join('\n') };
    case 'file': {
      const file = evidence.file(source.path);
      if (!file) return { missing: `The file ${source.path} does not exist.` };
      const content = evidence.content(file);
      return { text: decodeText(content) ?? content.toString() };
    }
  }
}

/** The stream without the echo of the prompt, which would match any pattern that the task itself mentions. */
async function rawTrace({ trial, pool }: Evidence): Promise<string> {
  const lines: string[] = [];
  if (trial.stream)
    for await (const line of pool.objectLines(trial.stream)) if (!line.includes('"isReplay":true')) lines.push(line);
  return lines.join('\n');
}
