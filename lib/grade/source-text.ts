import type { Source } from '../model/grader.ts';
import { decodeText } from '../system/text.ts';
import type { Evidence } from './evidence.ts';
import { createdPaths, exhibitsOf } from './exhibits.ts';
import { mockCallLines } from './mock-calls.ts';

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
      return { text: mockCallLines(evidence) };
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
