import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { UserError } from '../../../lib/model/problem.ts';
import { parseJson, parseYaml } from '../../../lib/system/documents.ts';
import { splitFrontmatter } from '../../../lib/system/frontmatter.ts';
import { MAX_FILE_BYTES, readText } from '../../../lib/system/text.ts';
import { demoPlugin, project, write } from '../../support/project.ts';
import { loadAt, loadGreet } from '../../support/suites.ts';

const SUITES = {
  'evals.json': {
    skill_name: 'greet',
    evals: [
      {
        id: 1,
        prompt: 'Поздоровайся 👋',
        files: ['a.csv'],
        assertions: ['好', { text: 'b' }],
        tags: ['t'],
        turns: ['c'],
      },
      { id: 2, type: 'negative', skill: 'greet', prompt: 'p', expect: 'e', fixture: 'repo clone', answers: { q: 'a' } },
    ],
  },
  'output-evals.json': [
    {
      id: 'a',
      prompt: 'Grüße',
      split: 'train',
      input_files: [{ path: 'a', content: 'x\\ny' }, 'a.csv'],
      human_review_points: ['h'],
      assertions: [
        { id: 'c', type: 'equals_output', severity: 'hard', expected: 'x', path: 'a' },
        { id: 'd', type: 'llm-rubric', severity: 'info', expected: 'x', minimum_score: 5 },
        { id: 'e', type: 'json-schema', expected: { type: 'object' } },
      ],
    },
  ],
};
const INPUT = { 'skills/greet/a.csv': 'a' };
const CONFIG = 'model: opus\nskills:\n  greet: &g\n    path: skills/greet\n    tools: [Read, "Bash"]\n  b: *g\n';
const SEED = { seed: 11, numRuns: 200 };

const utf16 = (text) => Buffer.from(text, 'utf16le');
const SAVED = [
  (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  (text) => text.replaceAll('\n', '\r'),
  (text) => utf16(`\uFEFF${text}`),
  (text) => utf16(`\uFEFF${text}`).swap16(),
  (text) => `\n\n${text.replaceAll('\n', '  \n')}\n\n`,
];

function assertClear(problems) {
  for (const { file, message, fix } of problems) {
    assert.ok(file && message && fix, message);
    assert.ok(message.length < 500, message);
    assert.doesNotMatch(message, /\[object |Cannot read|call stack/);
  }
}

function refusal(work) {
  try {
    work();
    return null;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    assertClear(error.problems);
    return error.problems[0];
  }
}

const spliced = (text) =>
  fc
    .tuple(
      fc.nat(text.length),
      fc.nat(6),
      fc.string({ unit: fc.constantFrom(...'"\'\\{}[]:,-&*!#\n\t\0 “x1'), maxLength: 3 }),
    )
    .map(([at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut));

function pathsIn(value, path = []) {
  const keys = value && typeof value === 'object' ? Object.keys(value) : [];
  return keys.flatMap((key) => {
    const below = [...path, Array.isArray(value) ? Number(key) : key];
    return [below, ...pathsIn(value[key], below)];
  });
}

function replaced(value, path, replacement) {
  const copy = structuredClone(value);
  path.slice(0, -1).reduce((parent, key) => parent[key], copy)[path.at(-1)] = replacement;
  return copy;
}

for (const [name, suite] of Object.entries(SUITES)) {
  const text = JSON.stringify(suite, null, 2);
  const { root, cases } = loadGreet(text, { ...INPUT, 'evals/config.yaml': CONFIG }, name);
  const reload = (content, config = CONFIG) =>
    loadAt(write(root, { [`skills/greet/evals/${name}`]: content, 'evals/config.yaml': config }));
  const withoutLines = (list) => JSON.stringify(list, (key, value) => (key === 'line' ? undefined : value));

  test(`${name} gives the same cases however it was saved`, () => {
    assert.ok(cases.length > 0);
    for (const save of SAVED) assert.equal(withoutLines(reload(save(text), save(CONFIG)).cases), withoutLines(cases));
  });

  test(`a damaged ${name} loads, or says what is wrong`, () => {
    const odd = fc.constantFrom(
      null,
      '',
      ' ',
      0,
      -1,
      true,
      [],
      [[]],
      [null],
      {},
      { a: 1 },
      '\0',
      '../..',
      'x'.repeat(5000),
    );
    const retyped = fc.tuple(fc.constantFrom(...pathsIn(suite)), odd).map(([path, to]) => replaced(suite, path, to));
    const damaged = fc.oneof(
      fc.tuple(fc.oneof(spliced(text), retyped, retyped)),
      fc.tuple(fc.constant(text), spliced(CONFIG)),
    );
    const property = fc.property(damaged, (files) => {
      const loaded = reload(...files);
      assert.ok(loaded.cases.length + loaded.problems.length > 0);
      assertClear([
        ...loaded.problems,
        ...loaded.cases.flatMap(({ warnings, skip }) => [...warnings, skip ?? []].flat()),
      ]);
    });
    fc.assert(property, { ...SEED, numRuns: 150 });
  });
}

test('damaged YAML, frontmatter and bytes are read or refused, never a crash', () => {
  const page = `---\n${CONFIG}---\nBody\n`;
  const root = project();
  const readPage = (text) => parseYaml(splitFrontmatter(text, 'f').header ?? '', 'f');
  const readBytes = (bytes) => readText(join(write(root, { f: Buffer.from(bytes) }), 'f'));
  assert.ok(fc.sample(spliced(page), SEED).filter((text) => refusal(() => readPage(text))).length > 20);
  assert.ok(fc.sample(fc.uint8Array(), SEED).filter((bytes) => refusal(() => readBytes(bytes))).length > 20);
});

test('the line of any value in JSON is the line on which it stands', () => {
  const property = fc.property(fc.jsonValue({ maxDepth: 3 }), fc.nat(), (value, pick) => {
    const paths = pathsIn(value).filter((path) => !path.includes('__proto__'));
    fc.pre(paths.length > 0);
    const path = paths[pick % paths.length];
    const text = JSON.stringify(replaced(value, path, 'THE MARK'), null, 1);
    assert.equal(parseJson(text, 'f').lineOf(path), text.slice(0, text.indexOf('THE MARK')).split('\n').length);
  });
  fc.assert(property, SEED);
});

test('broken JSON is reported at its line', () => {
  assert.match(refusal(() => parseJson('```json\n{}\n```', 'f')).message, /code fence/);
  for (const line of ['"b": 2,}', '// note', '“b”: 2}', "'b': 2}", '"b": True}']) {
    assert.equal(refusal(() => parseJson(`{\n"a": 1,\n${line}\n\n`, 'f')).line, 3, line);
  }
});

test('a fault in YAML is named at its line, and brackets in text are not nesting', () => {
  const rows = [
    ['a: 2', /`a` is given twice/],
    ['b: *bold*', /`\*bold\*` is read as an alias/],
    ['b:\u00a0c\nd: e', /no-break space/],
    ['b: c: d', /does not parse/],
  ];
  for (const [text, expected] of rows) {
    const { line, message } = refusal(() => parseYaml(`a: 1\n${text}`, 'f', 10));
    assert.equal(line, 11);
    assert.match(message, expected);
  }
  assert.equal(parseYaml(`p: |-\n  ${'{ a'.repeat(500)}`, 'f').value.p, '{ a'.repeat(500));
  assert.equal(splitFrontmatter(`---\n${' \n'.repeat(500_000)}---\nBody`, 'f').body, 'Body');
});

test('each limit holds at its edge, and is named when it is passed', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  const indented = (depth) => Array.from({ length: depth }, (_, n) => `${' '.repeat(n)}a:`).join('\n');
  for (const [parse, make, far] of [
    [parseJson, nested, 500_000],
    [parseYaml, nested, 500_000],
    [parseYaml, indented, 2000],
  ]) {
    assert.deepEqual(
      [100, 101, far].map((depth) => refusal(() => parse(make(depth), 'f'))?.code),
      [undefined, 'NESTING_TOO_DEEP', 'NESTING_TOO_DEEP'],
    );
  }
  const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join('\n');
  assert.match(refusal(() => parseYaml(`a0: &a0 x\n${bomb}`, 'f')).message, /aliases/);
  assert.ok(refusal(() => parseYaml('a: &a [*a]', 'f')));

  const root = project(demoPlugin());
  const sized = (bytes) =>
    loadAt(write(root, { 'skills/greet/evals/evals.json': '[{"prompt":"p","assertions":["a"]}]'.padEnd(bytes) }));
  assert.equal(sized(MAX_FILE_BYTES).cases.length, 1);
  assert.match(sized(MAX_FILE_BYTES + 1).problems[0].message, /limit is 10 MB/);
  const long = [{ prompt: 'p', assertions: [{ type: 'contains', expected: 'a'.repeat(10_001) }] }];
  assert.match(loadGreet(long, {}, 'output-evals.json').problems[0].message, /at most 10000 characters/);
  assert.equal(loadGreet(Array(100_000).fill({})).problems.at(-1).code, 'TOO_MANY_FAULTS');
});
