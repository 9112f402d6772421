import type { Scorecard } from '../model/scorecard.ts';
import { writeAtomic } from '../system/files.ts';

export interface OutputFlags {
  junit?: string;
  markdown?: string;
}

export const JUNIT_FLAG = [
  '--junit <file>',
  'write JUnit XML, in which an outage is an error and not a failure',
] as const;
export const MARKDOWN_FLAG = ['--markdown <file>', 'write a summary for a CI job or a pull request'] as const;

/** Writes the reports for CI that `evaluate` and `report` were asked for. */
export async function writeOutputs({ junit, markdown }: OutputFlags, card: Scorecard): Promise<void> {
  if (junit) writeAtomic(junit, (await import('../report/junit.ts')).renderJunit(card));
  if (markdown) writeAtomic(markdown, (await import('../report/markdown.ts')).renderMarkdown(card));
}
