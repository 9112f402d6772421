import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { renderHookResult, renderRubricResult } from '../../../lib/compat/outputs/result-md.ts';

const PIECES = [
  '|',
  '\\',
  '`',
  '```',
  '~~~',
  '\n',
  '\r',
  '<b>',
  '<!--',
  '![a](b)',
  '!',
  '\u001b[31m',
  '## Evaluation',
  '| Verdict | PASS |',
  'a',
  ' ',
];
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1 }).map((pieces) => pieces.join(''));

/** A failed result in which every piece of the user's or the model's text is `text`. */
function inputWith(text) {
  const verdicts = [{ grader: 'c1', result: 'fail', credit: 0, explanation: text, quotes: [text], notes: text }];
  const trial = {
    score: 0,
    verdicts,
    denials: [],
    answers: [{ question: text, answer: text }],
    cost_usd: 0,
    duration_ms: 1,
  };
  const graders = [{ name: 'c1', text, weight: 1 }];
  return {
    case: { name: 't', title: text, scenario: text.replace(/\s+/g, ' '), action: { kind: 'hook-call', label: text } },
    result: { verdict: 'FAIL', reason: text, graders, arms: { with: { measured: 1, score: 0, prompt: text } } },
    trial,
    reply: text,
    artifacts: [{ path: text, text, size: 1 }],
  };
}

const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const cellsOf = (row) => row.replace(/\\./g, '').split('|').length - 2;
const rowsOf = (text) => text.split(/\r|\n/).filter((line) => line.startsWith('|'));

test("no text can forge or hide the evaluation in a test's result.md", () => {
  const holds = (text) => {
    const page = renderRubricResult(inputWith(text));
    const start = page.lastIndexOf('\n## Evaluation\n');
    const rows = rowsOf(page.slice(start));
    assert.deepEqual(
      rows.filter((row) => row.startsWith('| Verdict')),
      ['| Verdict | FAIL |'],
    );
    assert.deepEqual(rows.map(cellsOf), [...Array(11).fill(2), 4, 4, 4]);
    const tree = fromMarkdown(page);
    assert.doesNotMatch(page, /[^\P{Cc}\n]/u);
    const prose = tree.children.filter(({ position }) => page[position.start.offset] !== '|');
    assert.ok(!prose.flatMap(nodesOf).some(({ type }) => type === 'image'));
    assert.ok(tree.children.some(({ type, position }) => type === 'heading' && position.start.offset === start + 1));
    assert.deepEqual(
      nodesOf(
        fromMarkdown(
          rows
            .flatMap((row) => row.split(' | '))
            .map((each) => `x ${each}`)
            .join('\n\n'),
        ),
      ).filter(({ type }) => type === 'html' || type === 'image'),
      [],
    );
  };
  fc.assert(fc.property(hostile, holds), { seed: 8, numRuns: 300 });
});

test("a hook's output stays inside its fences", () => {
  const holds = (text) => {
    const page = renderHookResult(inputWith(text), [{ exit: 0, stdout: text, stderr: text }]);
    const types = fromMarkdown(page).children.map(({ type }) => type);
    assert.deepEqual(types, ['heading', 'paragraph', 'heading', 'paragraph', 'heading', 'code', 'heading', 'code']);
    assert.deepEqual(rowsOf(page.slice(0, page.indexOf('\n## Captured'))).map(cellsOf), [...Array(6).fill(2), 3, 3, 3]);
  };
  fc.assert(fc.property(hostile, holds), { seed: 8, numRuns: 300 });
});

test('a long reply, log or explanation keeps its start and its end', () => {
  const input = inputWith(`first ${'x'.repeat(300_000)} last`);
  const hook = renderHookResult(input, [{ exit: 0, stdout: input.reply, stderr: '' }]);
  for (const page of [renderRubricResult({ ...input, artifacts: [] }), hook]) {
    assert.ok(page.length < 450_000);
    assert.match(page, /first x{49994}\n\n\(200011 characters are left out\)\n\nx{49995} last/);
  }
});
