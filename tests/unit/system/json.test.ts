import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { UserError } from '../../../lib/model/problem.ts';
import { parseJson } from '../../../lib/system/documents.ts';

test('a key that an object has twice is listed, and the later value stands', () => {
  const text = '{"a": {"x": 1},\n"list": [{"k": 1}, {"k": 2,\n"\\u006b": 3}],\n"a": {\n"y": 2}}';
  const { value, duplicates, lineOf } = parseJson(text, 'f');
  assert.deepEqual(duplicates, [
    { key: 'k', line: 3 },
    { key: 'a', line: 4 },
  ]);
  assert.deepEqual(value, { a: { y: 2 }, list: [{ k: 1 }, { k: 3 }] });
  assert.deepEqual([lineOf(['a', 'y']), lineOf(['a', 'x'])], [5, 4]);
});

test('exactly the texts that JSON.parse refuses are refused, each as a fault of the file', () => {
  const pieces = [...'{}[],:"\\/*-+.0eE \t\n\r\f\v\0\u00a0\u2028\uFEFF', '\\u12', '//', '/**/', 'true', ''];
  const edited = fc
    .tuple(fc.json({ maxDepth: 2 }), fc.nat(), fc.nat(1), fc.constantFrom(...pieces))
    .map(([text, pick, cut, piece]) => {
      const at = pick % (text.length + 1);
      return text.slice(0, at) + piece + text.slice(at + cut);
    });
  const agrees = fc.property(edited, (text) => {
    let expected: unknown;
    try {
      expected = JSON.parse(text);
    } catch {
      return assert.throws(() => parseJson(text, 'f'), UserError);
    }
    assert.deepEqual(parseJson(text, 'f').value, expected);
  });
  fc.assert(agrees, { seed: 3, numRuns: 3000 });
});
