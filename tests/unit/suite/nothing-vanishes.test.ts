import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { isRemark } from '../../../lib/suite/unused-keys.ts';
import { demoPlugin, project, write } from '../../support/project.ts';
import { loadAt } from '../../support/suites.ts';

const SENTENCE = 'Mentions the lighthouse keeper';
const prompt = 'Greet Sam';

/** A suite of each format. A data file is given as its value, and a key may be added to any map in it. */
const FORMATS = {
  'evals.json': {
    'skills/greet/evals/evals.json': {
      evals: [
        {
          prompt,
          assertions: [{ text: 'Greets' }, { type: 'contains', value: 'Ahoy' }],
          files: [{ path: 'a', content: '' }],
        },
      ],
    },
  },
  'one case to a file': { 'evaluations/a.json': { query: prompt, expected_behavior: ['Greets'] } },
  'output-evals.json': {
    'skills/greet/evals/output-evals.json': {
      cases: [{ prompt, assertions: [{ type: 'contains', severity: 'hard', expected: 'a' }] }],
    },
  },
  'a trigger set': {
    'skills/greet/evals/trigger-evals.json': { cases: [{ id: 'a', prompt, expected: { should_trigger: true } }] },
  },
  'routing.json': { 'evals/routing.json': { cases: [{ skill: 'greet', prompts: { en: [prompt] } }] } },
  'case.yaml': {
    'evals/a/case.yaml': {
      schema_version: '1.1',
      name: 'a',
      execution: { prompt },
      graders: [{ name: 'a', type: 'regex', pattern: 'a' }],
    },
  },
  Tessl: {
    'evals/a/criteria.json': {
      type: 'weighted_checklist',
      checklist: [{ name: 'a', description: 'Greets', max_score: 1 }],
    },
    'evals/a/scenario.json': { description: 'A greeting' },
    'evals/a/task.md': prompt,
  },
  waza: {
    'evals/a/eval.yaml': { config: { trials_per_task: 1 }, tasks: ['tasks/*.yaml'] },
    'evals/a/tasks/a.yaml': {
      inputs: { prompt },
      expected: { output_contains: ['a'] },
      graders: [{ type: 'text', config: { contains: ['a'] } }],
    },
  },
  'test.md': { 'tests/a/test.md': `---\nskill: greet\n---\n## Prompt\n${prompt}\n## Criteria\n- [ ] PASS: Greets\n` },
  'hook-test.md': {
    'tests/a/hook-test.md': `---\nkind: hook\n---\n## Prompt\n${prompt}\n## Assertions\n- prompt blocked\n`,
  },
};

const WORDS = [
  'expected',
  'must',
  'not',
  'extra',
  'checks',
  'files',
  'context',
  'criteria',
  'output',
  'rubric',
  'setup',
  'hint',
  'prompt',
  'text',
  'value',
  'input',
  'skill',
  'path',
  'model',
  'answer',
];
const word = fc.oneof({ arbitrary: fc.constantFrom(...WORDS), weight: 3 }, fc.stringMatching(/^[a-z]{4,8}$/));
const name = fc
  .array(word, { minLength: 1, maxLength: 2 })
  .map((words) => words.join('_'))
  .filter((each) => !isRemark(each));

const mapsIn = (value) =>
  typeof value === 'object' ? [...(Array.isArray(value) ? [] : [value]), ...Object.values(value).flatMap(mapsIn)] : [];
/** JSON is YAML, and with each top key on a line of its own it is also what people write. */
const saved = (path, value) =>
  path.endsWith('.yaml')
    ? Object.entries(value)
        .map(([key, each]) => `${key}: ${JSON.stringify(each)}`)
        .join('\n')
    : value;

function withKey(path, original, key, pick, value) {
  if (typeof original === 'string') {
    if (path.endsWith('task.md')) return `${original}\n${SENTENCE}`;
    return pick % 2 ? original.replace('---\n', `---\n${key}: ${SENTENCE}\n`) : `${original}## ${key}\n${SENTENCE}\n`;
  }
  const copy = structuredClone(original);
  const maps = mapsIn(copy);
  fc.pre(!(key in maps[pick % maps.length]));
  maps[pick % maps.length][key] = value;
  return copy;
}

for (const [format, files] of Object.entries(FORMATS)) {
  test(`in ${format}, a sentence under any key or in any file beside it is used or reported`, () => {
    const paths = Object.keys(files);
    const clean = Object.fromEntries(paths.map((path) => [path, saved(path, files[path])]));
    const root = project(demoPlugin(clean));
    const outcome = () => {
      const { cases, problems, warnings } = loadAt(root);
      const reports = [...problems, ...warnings, ...cases.flatMap((each) => [each.skip ?? [], each.warnings].flat())];
      return {
        isUsed: JSON.stringify(cases).includes(SENTENCE),
        reports,
        cases,
      };
    };
    assert.deepEqual([outcome().cases.length, outcome().reports], [1, []]);
    const options = { seed: 15, numRuns: 20 };

    const value = fc.constantFrom(SENTENCE, [SENTENCE], { words: SENTENCE });
    const keyed = fc.property(fc.constantFrom(...paths), name, fc.nat(), value, (path, key, pick, added) => {
      fc.pre(!String(files[path]).includes(`\n${key}:`));
      write(root, { ...clean, [path]: saved(path, withKey(path, files[path], key, pick, added)) });
      const { isUsed, reports } = outcome();
      assert.ok(isUsed || reports.length > 0);
    });
    fc.assert(keyed, options);

    write(root, clean);
    const extension = fc.constantFrom('.md', '.txt', '.json', '.yaml', '.csv', '');
    const beside = fc.property(fc.constantFrom(...paths), name, extension, (path, stem, ending) => {
      const file = join(dirname(path), `my_${stem}${ending}`);
      write(root, { [file]: /json|yaml/.test(ending) ? { check: SENTENCE } : SENTENCE });
      const { reports } = outcome();
      rmSync(join(root, file));
      assert.ok(reports.some((each) => each.file === join(root, file)));
    });
    fc.assert(beside, { ...options, numRuns: Math.ceil(options.numRuns / 4) });
  });
}
