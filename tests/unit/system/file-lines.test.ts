import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { fileLines } from '../../../lib/system/file-lines.ts';
import { temporaryFolder } from '../../support/project.ts';

test('the lines are those of the whole text, and read the same again, wherever a piece ends', () => {
  const file = join(temporaryFolder(), 'lines');
  const length = fc.constantFrom(0, 1, 1000, 65_536, 262_143, 262_144, 262_145);
  const line = fc.tuple(fc.constantFrom('a', 'é', '😀'), length).map(([each, count]) => each.repeat(count));
  const holds = (lines, mark, encoding) => {
    writeFileSync(file, encoding === 'utf8' ? mark + lines.join('\n') : `\uFEFF${lines.join('\n')}`, encoding);
    const found = [...fileLines(file)];
    assert.equal(found.length, lines.length);
    for (const [index, { text, again, isLast }] of found.entries())
      assert.ok(text === lines[index] && again() === text && isLast === (index === lines.length - 1), `line ${index}`);
  };
  const lines = fc.array(line, { minLength: 1, maxLength: 5 });
  const property = fc.property(lines, fc.constantFrom('', '\uFEFF'), fc.constantFrom('utf8', 'utf8', 'utf16le'), holds);
  fc.assert(property, { seed: 29, numRuns: 40 });
});
