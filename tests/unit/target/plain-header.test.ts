import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from 'yaml';
import { plainHeader } from '../../../lib/target/plain-header.ts';

const KEYS = ['name', 'description', 'allowed-tools', 'a_b', 'null', 'True', 'constructor'];
const WORDS = ['Bake', 'rye bread', 'a, b', 'Bash(git *)', 'true', 'false', 'é日本', 'x:y', 'a#b', "it's", 'say "so"'];
const ODD = [
  ...' \t\n:#-[]{}"\'\\|>&*!%@`,?~\u00a0\u2028\u3000\r',
  ': ',
  ' #',
  '\n  ',
  '- ',
  '1',
  '1.0',
  'NULL',
  '...',
  '---',
];

test('a header that is read without the library is read as the library reads it', () => {
  let state = 7;
  const below = (count) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % count;
  };
  const pick = (list) => list[below(list.length)];
  const text = () => Array.from({ length: 1 + below(2) }, () => pick(below(5) ? WORDS : ODD)).join('');
  const block = (line) => Array.from({ length: 1 + below(3) }, () => `\n${below(9) ? '  ' : '   '}${line()}`).join('');
  const values = [
    () => ` ${text()}`,
    () => ` "${text()}"`,
    () => ` '${text()}'`,
    () => ` [${text()}]`,
    () => ` ${pick(['>', '>-', '|', '|-', '>+', 'Bake'])}${block(text)}`,
    () => block(() => `- ${text()}`),
    () => block(() => `${pick(KEYS)}: ${text()}`),
  ];
  let read = 0;
  for (let round = 0; round < 10_000; round++) {
    const header = Array.from({ length: 1 + below(2) }, () => `${pick(KEYS)}:${pick(values)()}\n`).join('');
    const fields = plainHeader(header);
    if (!fields) continue;
    read++;
    assert.deepEqual(fields, parse(header, { uniqueKeys: false }), JSON.stringify(header));
  }
  assert.ok(read > 2000, `only ${read} were read`);
});
