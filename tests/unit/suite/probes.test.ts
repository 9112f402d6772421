import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { suitePathsIn } from '../../../lib/suite/discover.ts';
import { loadSuites } from '../../../lib/suite/load.ts';
import { Targets } from '../../../lib/target/locate.ts';
import { entry } from '../../support/probes.ts';
import { demoPlugin, project, skillFile, write } from '../../support/project.ts';

const plugin = (files) => project(demoPlugin({ 'skills/part/SKILL.md': skillFile('part'), ...files }));
const load = (root) => loadSuites([root], new Targets());
const briefly = ({ cases }) =>
  cases.map(({ action, selection: [rule] }) => [action.prompt, rule.expect, ...rule.skills]);
const faults = ({ problems }) => problems.map(({ code, line }) => [code, line]);
const lines = (entries) => `[\n${entries.map((each) => JSON.stringify(each)).join(',\n')}\n]`;

const ROUTING = {
  cases: [entry('demo:greet', { en: ['hi', 'hey'], de: ['hallo', 'he'], ja: ['やあ'] }), entry(null, ['sum'])],
};
const QUERIES = [
  { query: 'hi', should_trigger: true },
  { query: 'sum', should_trigger: false },
];
const trigger = (id, should_trigger, extra = {}, target_skill = undefined) => ({
  id,
  prompt: id,
  expected: { should_trigger, target_skill },
  ...extra,
});

test('routing.json gives a probe for each string, and pairs lists of one length as twins', () => {
  const { cases, problems } = load(plugin({ 'evals/routing.json': { ...ROUTING, tags: ['model-written'] } }));
  assert.deepEqual(problems, []);
  assert.deepEqual(
    cases.map(({ name }) => name),
    ['greet-en-1', 'greet-en-2', 'greet-de-1', 'greet-de-2', 'greet-ja-1', 'none-en-1'],
  );
  assert.deepEqual(briefly({ cases }).slice(-2), [
    ['やあ', 'fire', 'greet'],
    ['sum', 'quiet'],
  ]);
  const groups = cases.map(({ group }) => group);
  assert.deepEqual(
    groups.map((group) => group && groups.indexOf(group)),
    [0, 1, 0, 1, null, null],
  );
  for (const { action, tags, settings } of cases)
    assert.deepEqual([action.kind, tags, settings.threshold], ['probe', ['model-written'], 0.5]);
});

test('a probe keeps its id when another is added above it', () => {
  const idOfLast = (prompts) =>
    load(plugin({ 'evals/routing.json': { cases: [entry('greet', prompts)] } })).cases.at(-1).id;
  assert.equal(idOfLast(['new', 'hi']), idOfLast(['hi']));
});

test('the two formats named trigger-evals.json are told apart by content', () => {
  const cases = [
    trigger('hi', true, { split: 'held-out', language: 'en' }),
    trigger('hallo', true, { twin: 'hi' }),
    trigger('bye', true, {}, 'part'),
    trigger('sum', false),
  ];
  for (const content of [cases, { schema_version: '0.1', cases }]) {
    const loaded = load(plugin({ 'skills/greet/evals/trigger-evals.json': content }));
    assert.deepEqual(briefly(loaded), [
      ['hi', 'fire', 'greet'],
      ['hallo', 'fire', 'greet'],
      ['bye', 'fire', 'part'],
      ['sum', 'quiet', 'greet'],
    ]);
    const [hi, hallo, bye] = loaded.cases;
    assert.deepEqual(
      [hi.format, hi.split, hi.language, hi.group === hallo.group, bye.group],
      ['trigger-evals', 'held-out', 'en', true, null],
    );
  }
  assert.equal(load(plugin({ 'skills/greet/evals/trigger-evals.json': QUERIES })).cases[0].format, 'trigger-queries');
});

test('a query set is found under any of its names, knows its skill, and is kept from the trials', () => {
  const places = {
    'skills/greet/eval_set.json': QUERIES,
    'skills/greet/evals/evals.json': QUERIES,
    'skills/greet/evals/anything.json': QUERIES,
    'evals/greet/train_queries.json': QUERIES,
    'trigger-eval.json': { skill_name: 'greet', queries: QUERIES },
  };
  for (const [path, content] of Object.entries(places)) {
    const root = plugin({ [path]: content });
    const loaded = load(root);
    assert.deepEqual(
      briefly(loaded),
      [
        ['hi', 'fire', 'greet'],
        ['sum', 'quiet', 'greet'],
      ],
      path,
    );
    assert.equal(loaded.cases[0].split, path.includes('train') ? 'train' : null);
    assert.ok(suitePathsIn(loaded.cases[0].target).includes(`${root}/${path}`));
  }
});

test('files that only look like probes are left alone', () => {
  const results = { skill_name: 'greet', results: QUERIES.map((each) => ({ ...each, trigger_rate: 1 })) };
  const loaded = load(
    plugin({
      'app/routing.json': { routes: [] },
      'db/queries.json': [{ query: 'select 1' }],
      'evals/results.json': results,
    }),
  );
  assert.deepEqual([loaded.cases, loaded.problems], [[], []]);
});

test('each bad entry is reported on its line, and the rest still load', () => {
  const entries = [
    trigger('hi', true),
    trigger('hi', true),
    trigger('a', 'perhaps'),
    trigger('b', true, {}, 'gret'),
    trigger('c', true, { split: 'later' }),
    trigger('d', true, { twin: 'z' }),
    trigger('e', true, { prompt: ' ' }),
  ];
  const loaded = load(plugin({ 'skills/greet/evals/trigger-evals.json': lines(entries) }));
  assert.equal(loaded.cases.length, 1);
  assert.deepEqual(faults(loaded), [
    ['ID_DUPLICATE', 3],
    ['VALUE_INVALID', 4],
    ['SKILL_UNKNOWN', 5],
    ['VALUE_INVALID', 6],
    ['TWIN_UNKNOWN', 7],
    ['VALUE_INVALID', 8],
  ]);
  assert.equal(loaded.problems[2].fix, 'Write "greet".');

  const routing = `{"cases": ${lines([{ prompts: { en: ['hi'] } }, entry('greet', {}), entry('nobody', ['hi']), entry('greet', { en: 'hi' })])}}`;
  assert.deepEqual(faults(load(plugin({ 'evals/routing.json': routing }))), [
    ['KEY_MISSING', 2],
    ['PROBE_EMPTY', 3],
    ['SKILL_UNKNOWN', 4],
    ['VALUE_INVALID', 5],
  ]);
  assert.deepEqual(faults(load(plugin({ 'evals/eval_queries.json': QUERIES }))), [['SKILL_UNKNOWN', 1]]);
  assert.deepEqual(faults(load(plugin({ 'evals/routing.json': { cases: [] } }))), [['SUITE_EMPTY', 1]]);
});

const SAMPLES = {
  'evals/routing.json': ROUTING,
  'skills/greet/evals/trigger-evals.json': [trigger('hi', true)],
  'skills/greet/eval_set.json': QUERIES,
};

test('files load alike however they were saved', () => {
  const savings = [
    (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  ];
  const expected = briefly(load(plugin(SAMPLES)));
  for (const save of savings) {
    const files = Object.entries(SAMPLES).map(([path, value]) => [path, save(JSON.stringify(value, null, 2))]);
    assert.deepEqual(briefly(load(plugin(Object.fromEntries(files)))), expected);
  }
});

test('a mutated file gives sound probes or a problem with its place, and never a crash or silence', () => {
  const pieces = ['', 'null', '[]', '{}', '1', '""', '"__proto__"', 'true', ',', '[null]'];
  for (const [path, value] of Object.entries(SAMPLES)) {
    const root = plugin({});
    const tokens = JSON.stringify(value).match(/"[^"]*"|\[[^[\]{}]*\]|\w+|./g);
    const property = fc.property(fc.nat(tokens.length - 1), fc.constantFrom(...pieces), (at, piece) => {
      const { cases, problems } = load(write(root, { [path]: tokens.with(at, piece).join('') }));
      assert.ok(cases.length + problems.length > 0);
      for (const { file, line, fix } of problems) assert.ok(file && line >= 1 && fix);
      for (const { action, selection, skip } of cases)
        assert.ok(action.prompt.trim() && (skip || selection.length === 1));
    });
    fc.assert(property, { seed: 7, numRuns: 150 });
  }
});
