import assert from 'node:assert/strict';
import { join } from 'node:path';
import { quoteChecker } from '../../lib/grade/quote-check.ts';
import type { CorpusCheck } from './main.ts';
import { quotesIn, readRecordings } from './recordings.ts';

/** A real judge's quotes must be found in the output that it graded, and not in the outputs of other tests. */
export const check: CorpusCheck = async (corpus) => {
  const recordings = readRecordings(join(corpus, 'turtlestack'));
  const checkers = recordings.map(({ output }) => quoteChecker([{ label: 'Output', text: output }]));
  const passes = recordings
    .flatMap(({ rows }, own) =>
      rows.filter(({ result }) => result === 'PASS').map(({ evidence }) => ({ own, quotes: quotesIn(evidence) })),
    )
    .filter(({ quotes }) => quotes.length > 0);
  const share = (offset: number): number =>
    passes.filter(({ own, quotes }) => checkers[(own + offset) % checkers.length]?.({ quotes }).supported).length /
    passes.length;

  const verified = share(0);
  const others = recordings.slice(1).map((_, index) => share(index + 1));
  const crossed = others.reduce((a, b) => a + b, 0) / others.length;
  const percent = (value: number): string => `${(100 * value).toFixed(1)}%`;
  const found = `of ${passes.length} passes that quote, ${percent(verified)} are verified; against every other test's output ${percent(crossed)}, and against the next test's alone ${percent(others[0] ?? 0)}`;
  assert.ok(verified >= 0.9 && crossed < 0.03, found);
  return found;
};
