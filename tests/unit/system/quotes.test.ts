import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { findQuote, lineAt } from '../../../lib/system/quotes.ts';

const found = (text, quote) => findQuote(text, quote)?.parts.map(({ start, end }) => text.slice(start, end)) ?? null;

test('a quote is found through case, spacing, Markdown and typography, at its place in the original', () => {
  const list = '## Fixed\n\n- No crash.\n- No leak.';
  for (const [text, quote, parts] of [
    ['So: **Breaking:** `--out`\n  is gone.', 'breaking: --out is gone', ['Breaking:** `--out`\n  is gone']],
    [list, 'Fixed No crash. No leak.', ['Fixed\n\n- No crash.\n- No leak.']],
    [list, '## Fixed - No crash.', ['## Fixed\n\n- No crash.']],
    [
      'See [the guide](https://example.com/a) first',
      'see the guide first',
      ['See [the guide](https://example.com/a) first'],
    ],
    ['| a | b |\n| --- | --- |\n| 1 | 2 |', 'a b 1 2', ['a | b |\n| --- | --- |\n| 1 | 2']],
    ['It’s “done” — really', 'it\'s "done" - really', ['It’s “done” — really']],
    ['First this, then much more, last that.', 'first this … last that', ['First this', 'last that']],
    ['First this, then much more, last that.', '...then [...] la...', ['then', 'la']],
    ['Die Straße im Cafe\u0301', 'STRASSE im Café', ['Straße im Cafe\u0301']],
    ['🎉 これは日本\n語です 🎉!', '日本語です🎉', ['日本\n語です 🎉']],
    ['unable, then able', 'able', ['able']],
  ]) {
    assert.deepEqual(found(text, quote), parts, quote);
  }
  assert.equal(lineAt(list, findQuote(list, 'no leak').start), 4);
});

test('a quote that says something else, or nothing, is not found', () => {
  for (const [text, quote] of [
    ['I was unable to run it', 'able to run it'],
    ['15 tests failed', '5 tests failed'],
    ['the total is 50', 'the total is 5'],
    ['5 - 3', '5 + 3'],
    ['x < 5', 'x > 5'],
    ['one then two', 'two ... one'],
    ['any text', ''],
    ['any **text**...', '** … '],
  ]) {
    assert.equal(findQuote(text, quote), null, quote);
  }
});

test('any run of whole words is found however it is dressed, and never with a foreign word put in', () => {
  const word = fc.stringMatching(/^[a-yа-я]{1,8}$/);
  const dress = fc.constantFrom('%', '**%**', '`%`', '_%_', '%\n', '\n- %', '\n> %', '  %\t');
  fc.assert(
    fc.property(fc.array(fc.tuple(word, dress), { minLength: 1, maxLength: 30 }), fc.nat(), (words, cut) => {
      const text = words.map(([each, form]) => form.replace('%', each)).join(' ');
      const quoted = words.slice(cut % words.length).map(([each]) => each);
      const [match] = found(text, quoted.join(' ').toUpperCase());
      assert.equal(match.replace(/\P{L}/gu, ''), quoted.join(''));
      assert.equal(findQuote(text, quoted.toSpliced(1, 0, 'z').join(' ')), null);
    }),
    { seed: 7, numRuns: 300 },
  );
});
