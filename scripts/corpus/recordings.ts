// Reads the `result.md` files of a marketplace: real model output, with a model judge's verdicts.
// It shares no code with Skill Lab's own readers, so that it can check them.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { walkFiles } from '../../lib/system/files.ts';

export interface Row {
  /** The criterion's points at best. */
  ceiling: number;
  result: string;
  evidence: string;
}

export interface Recording {
  /** The test's folder, from the marketplace's root. */
  id: string;
  reply: string;
  artifacts: { path: string; content: string }[];
  /** All that the recorded judge saw. */
  output: string;
  rows: Row[];
}

export function readRecordings(root: string): Recording[] {
  return walkFiles(root)
    .filter(({ relative }) => relative.endsWith('/result.md'))
    .map(({ path, relative }) => readRecording(dirname(path), dirname(relative)));
}

function readRecording(dir: string, id: string): Recording {
  const text = readFileSync(join(dir, 'result.md'), 'utf8');
  const end = text.lastIndexOf('\n## Evaluation\n');
  const output = text.slice(text.indexOf('\n### Chat response\n') + '\n### Chat response\n'.length, end);
  const [reply = '', written = ''] = output.split('\n### Artifacts written\n');
  const artifacts = written
    .split(/^#### `(?=(?:work|handoff|learnings|global-learnings)\/)/m)
    .slice(1)
    .map((part) => ({
      path: part.slice(0, part.indexOf('`')),
      content: /\n```[^\n]*\n(.*)```\s*$/s.exec(part)?.[1] ?? '',
    }));
  const prefixes = [...readFileSync(join(dir, 'test.md'), 'utf8').matchAll(/^- \[.\] ([A-Z-]+):/gm)].map(
    ([, prefix]) => prefix,
  );
  const rows = [...text.slice(end).matchAll(/^\| c(\d+) \| .*? \| (PASS|PARTIAL|FAIL|SKIP) \| (.*) \|$/gm)].map(
    ([, number, result = '', evidence = '']) => ({
      ceiling: { PARTIAL: 0.5, SKIP: 0 }[prefixes[Number(number) - 1] ?? ''] ?? 1,
      result,
      evidence: evidence.replaceAll('\\|', '|'),
    }),
  );
  return { id, reply: reply.trim(), artifacts, output, rows };
}

/** What a recording's rows add up to, from 0 to 1. */
export function recordedScore({ rows }: Recording): number {
  const points = rows.map(({ ceiling, result }) => Math.min(ceiling, { PASS: 1, PARTIAL: 0.5 }[result] ?? 0));
  return points.reduce((a, b) => a + b, 0) / rows.reduce((total, { ceiling }) => total + ceiling, 0);
}

/** The passages that a recorded judge put in quotation marks or backticks. */
export function quotesIn(evidence: string): string[] {
  return [...evidence.matchAll(/"([^"]{4,})"|“([^”]{4,})”|`([^`]{4,})`|(?<!\w)'([^']{4,})'(?!\w)/g)].map((match) =>
    match.slice(1).join(''),
  );
}
