import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parse } from 'yaml';
import { oneLine, withDescription } from '../../../lib/search/tune/edit.ts';

const file = (entry, eol = '\n') =>
  [
    '---',
    'name: greet',
    ...entry,
    '',
    '# A remark',
    'metadata:',
    '  description: nested',
    '---',
    '',
    'description: in the body',
    '',
  ].join(eol);

test('only the description changes, however it was written and the file saved', () => {
  const entries = [
    ['description: Old words.'],
    ['description: "Old: words."  '],
    ['description: Use for issue #12.'],
    ['description: >-', '  Old', '', '  words à la mode.'],
    ['description: |', '  Old', '  words.'],
    ['description: Old', '  words.'],
    ['description:', '  Old words.'],
  ];
  for (const entry of entries) {
    for (const [bom, eol] of [
      ['', '\n'],
      ['\uFEFF', '\r\n'],
    ]) {
      const edited = withDescription(Buffer.from(bom + file(entry, eol)), 'Grüßt alle.');
      assert.equal(edited?.toString(), bom + file(['description: Grüßt alle.'], eol), entry.join());
    }
  }
});

test('bytes that are not UTF-8 survive', () => {
  const legacy = (description) => Buffer.from(`${file([`description: ${description}`])}café`, 'latin1');
  assert.deepEqual(withDescription(legacy('Old words.'), 'New words.'), legacy('New words.'));
});

test('a wording that Claude Code would misread is refused', () => {
  const content = Buffer.from(file(['description: Old words.']));
  assert.equal(withDescription(content, 'Before --- after.'), null);
  assert.equal(withDescription(content, ''), null);
  assert.equal(withDescription(Buffer.from('description: No frontmatter.\n'), 'New words.'), null);
});

test('any other wording reads back the same in strict YAML, and adds no field', () => {
  const pieces = [
    'a',
    'é',
    '語',
    ' ',
    ': ',
    ' #',
    '"',
    "'",
    '\\',
    '$&',
    '[',
    '{',
    '*',
    '>',
    '|',
    '\n',
    'true',
    '1',
    '\nmodel: x',
    '\u001b',
  ];
  const wording = fc.array(fc.constantFrom(...pieces), { minLength: 1 }).map((parts) => oneLine(parts.join('')));
  const property = fc.property(wording.filter(Boolean), (description) => {
    const edited = withDescription(Buffer.from(file(['description: Old words.'])), description).toString();
    assert.deepEqual(parse(edited.split('---')[1]), {
      name: 'greet',
      description,
      metadata: { description: 'nested' },
    });
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});
