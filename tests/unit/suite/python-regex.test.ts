import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { fromPython } from '../../../lib/suite/python-regex.ts';

const SEARCH = `
import json, re, sys
patterns, texts = json.load(sys.stdin)
def search(pattern):
    try: return [bool(re.search(pattern, text)) for text in texts]
    except re.error: return None
print(json.dumps([search(each) for each in patterns]))`;

const TEXTS = [
  'a',
  'ab\n',
  'a\nb',
  'b\n\n',
  'A b-1',
  'é٣',
  'aab_é',
  '{a}]',
  'a\r\n',
  'a.b',
  '"a": 1',
  '\x1b[0m',
  'k\u00a0\u212a',
];
const ATOMS =
  String.raw`a b é A . \. \- \" \: \w \W \d \D \s \S \n \x61 \033 \u00e9 { } ] [ab] [^a] []a] [\w-] [\w-a] [^\W] [\W\d] [\d.] [a\-b] [\]] [[a] (a|b) (?:ab)`.split(
    ' ',
  );
const ANCHORS = String.raw`^ $ \A \Z \b \B (?=a) (?<!a) (?#note)`.split(' ');

/** Where Python accepts a pattern, gives the texts on which we differ; null where we refuse it. */
function differences(patterns) {
  const input = JSON.stringify([patterns, TEXTS]);
  const answers = JSON.parse(execFileSync('python3', ['-X', 'utf8', '-W', 'ignore', '-c', SEARCH], { input }));
  return patterns.flatMap((source, index) => {
    if (!answers[index]) return [];
    try {
      const { pattern, flags } = fromPython(source);
      const regex = new RegExp(pattern, flags);
      const texts = TEXTS.filter((text, at) => regex.test(text) !== answers[index][at]);
      return texts.length > 0 ? [{ source, texts }] : [];
    } catch {
      return [{ source, texts: null }];
    }
  });
}

test('a translated pattern matches what it matches in Python', () => {
  const atom = fc.constantFrom(...ATOMS);
  const repeated = fc
    .tuple(atom, fc.constantFrom('', '', '*', '+?', '?', '{2}', '{,1}', '{1,}'))
    .map((parts) => parts.join(''));
  const pattern = fc
    .tuple(
      fc.constantFrom('', '', '(?i)', '(?m)', '(?s)', '(?a)'),
      fc.array(fc.oneof(repeated, fc.constantFrom(...ANCHORS)), { minLength: 1, maxLength: 3 }),
    )
    .map(([flags, parts]) => flags + parts.join(''));
  const patterns = [...fc.sample(pattern, { seed: 8, numRuns: 600 }), '(?P<x>a)(?P=x)', String.raw`(a)\1`];
  assert.deepEqual(differences(patterns), []);
});

test('what cannot be translated is refused', () => {
  for (const source of ['(', '(?x) a', 'a++', '(?>a)', '(a)(?(1)b|c)'])
    assert.throws(() => fromPython(source), SyntaxError, source);
});
