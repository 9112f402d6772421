import { readFileSync } from 'node:fs';
import type { Scorecard } from '../model/scorecard.ts';
import { HTML_REPORT, type RunFolder } from '../store/store.ts';
import { writeAtomic } from '../system/files.ts';

export interface OutputFlags {
  junit?: string;
  markdown?: string;
  report?: string;
}

export const JUNIT_FLAG = [
  '--junit <file>',
  'write JUnit XML, in which an outage is an error and not a failure',
] as const;
export const MARKDOWN_FLAG = ['--markdown <file>', 'write a summary for a CI job or a pull request'] as const;

export const REPORT_FLAG = ['--report <file>', "write a copy of the run's report.html"] as const;

/** Writes the reports for CI that `evaluate` and `report` were asked for. */
export async function writeOutputs(
  { junit, markdown, report }: OutputFlags,
  card: Scorecard,
  run: RunFolder,
): Promise<void> {
  if (report) writeAtomic(report, readFileSync(run.path(HTML_REPORT)));
  if (junit) writeAtomic(junit, (await import('../report/junit.ts')).renderJunit(card));
  if (markdown) writeAtomic(markdown, (await import('../report/markdown.ts')).renderMarkdown(card));
}
