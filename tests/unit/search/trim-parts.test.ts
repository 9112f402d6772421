import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { verifyLinks } from '../../../lib/search/trim/links.ts';
import { holdsShell, partsOf, withoutParts } from '../../../lib/search/trim/parts.ts';
import { caseOf } from '../../../scripts/simulate/cases.ts';

const documentOf = (text) => ({ path: 'SKILL.md', file: '/SKILL.md', text });
const HEAD = '---\nname: a\n---\n';
const BODY = `
# Title

Intro.

## Steps

- one
  - nested
- two

Run this:

\`\`\`sh
a

b
\`\`\`

## More

| a |
| - |
| 1 |

[link]: https://example.com
`;

function without(text, ...beginnings) {
  const document = documentOf(text);
  const going = partsOf(document).filter((part) => beginnings.some((each) => part.text.startsWith(each)));
  assert.equal(going.length, beginnings.length);
  return withoutParts(document, going).text;
}

test('the parts are paragraphs, items, tables and code with the line that announces it', () => {
  assert.deepEqual(
    partsOf(documentOf(HEAD + BODY)).map(({ text, line }) => [line, text]),
    [
      [7, 'Intro.'],
      [11, '- one\n  - nested'],
      [13, '- two'],
      [15, 'Run this:\n\n```sh\na\n\nb\n```'],
      [25, '| a |\n| - |\n| 1 |'],
    ],
  );
  assert.deepEqual(partsOf(documentOf(HEAD)), []);
  const late = partsOf(documentOf('---\nname: a --- b\n\nKept apart.\n'));
  assert.deepEqual(
    late.map(({ text }) => text),
    ['Kept apart.'],
    'a line that holds frontmatter is in no part',
  );
});

test('a part takes its gap with it, and a heading goes only with all that is under it', () => {
  const text = HEAD + BODY;
  assert.equal(without(text, '- two'), text.replace('- two\n', ''));
  assert.equal(without(text, '- one'), text.replace('- one\n  - nested\n', ''));
  assert.equal(without(text, '- one', '- two', 'Run'), text.replace(/## Steps.*(?=## More)/s, ''));
  assert.equal(without(text, '| a'), text.replace('| a |\n| - |\n| 1 |\n\n', ''));
  assert.equal(without('\uFEFFFirst.\r\n\r\nSecond.', 'First'), '\uFEFFSecond.');
  assert.equal(without('First.\n\nSecond.\n', 'Second'), 'First.\n');
  assert.equal(without('Kept.\n\n# On !`date`\n\nGone.\n', 'Gone'), 'Kept.\n\n# On !`date`\n');
});

test('inline shell is found wherever the host would run it', () => {
  const shell = ['!`date`', '- a !`ls`', '```!\r\nls\r\n\r\nls\r\n```', '~~~\r\nsee !`pwd`\r\n~~~'];
  const document = documentOf(`\uFEFF${[...shell, 'Wow!`no`', '`!` and `ls`'].join('\r\n\r\n')}`);
  const found = partsOf(document).filter((part) => holdsShell(part, document));
  assert.deepEqual(
    found.map(({ text }) => text),
    shell,
  );
});

test('whatever is removed, the rest keeps its bytes and its order', () => {
  const line = fc.constantFrom(
    '',
    '',
    '# H',
    '## H',
    'text',
    'so:',
    '- item',
    '  - in',
    '1. n',
    '```',
    '> q',
    '| a |',
    '| - |',
    '---',
    '<b>',
    '😀 é',
    'a\rb',
    '\tt',
  );
  const file = fc.tuple(
    fc.constantFrom('', '\uFEFF'),
    fc.array(line, { maxLength: 25 }),
    fc.constantFrom('\n', '\r\n'),
  );
  fc.assert(
    fc.property(file, fc.nat(), ([bom, lines, end], mask) => {
      const head = bom + HEAD.replaceAll('\n', end);
      const document = documentOf(head + lines.join(end));
      const parts = partsOf(document);
      const going = parts.filter((_, index) => (mask >> index) & 1);
      const { text } = withoutParts(document, going);
      assert.ok(text.startsWith(head));
      assert.equal(withoutParts(document, []).text, document.text);
      let at = head.length;
      for (const part of parts) {
        assert.equal(document.text.slice(part.start, part.end), part.text);
        assert.ok(document.text.split('\n')[part.line - 1].startsWith(part.text.split(/\r?\n/)[0]));
        if (going.includes(part)) continue;
        assert.ok(text.includes(part.text, at));
        at = text.indexOf(part.text, at) + part.text.length;
      }
      assert.ok(text.length <= document.text.length - going.map((part) => part.text).join('').length);
      if (end === '\r\n') assert.doesNotMatch(text, /(?<!\r)\n/);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a link stands only if its quote singles out parts, and its case has that check', () => {
  const document = documentOf('Use **ISO dates** in the log.\n\n- Be brief.\n- Sign the log.\n- Be brief.\n');
  const graders = ['soft', 'hard', 'off'].map((name) => ({
    name,
    type: name === 'off' ? 'skip' : 'regex',
    hard: name === 'hard',
  }));
  const current = [caseOf('id', {}, { name: 'dates', graders })];
  const linked = (quote, check = 'soft', name = 'dates') => {
    const { checks, dropped } = verifyLinks(
      { links: [{ quote, case: name, check }] },
      partsOf(document),
      [document],
      current,
    );
    const indexes = checks.flatMap((own, index) => (own.length > 0 ? index : []));
    assert.equal(dropped, Number(indexes.length === 0));
    return indexes;
  };
  assert.deepEqual(linked('use iso dates'), [0]);
  assert.deepEqual(linked('Be brief.'), [1, 3]);
  assert.deepEqual(linked('Sign the log.\n- Be brief.'), [2, 3]);
  assert.deepEqual([linked('log'), linked('log', 'hard')], [[], [0, 2]]);
  for (const args of [['Use US dates'], [''], ['Sign', 'other'], ['Sign', 'off'], ['Sign', 'soft', 'other']])
    assert.deepEqual(linked(...args), []);
});
