import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { suitePathsIn } from '../../../lib/suite/discover.ts';
import { outermost } from '../../../lib/system/paths.ts';
import { evalCase, page, regex, used } from '../../support/plugin-eval.ts';
import { project, skillFile, under } from '../../support/project.ts';
import { FILES } from '../../support/whole-suite.ts';
import { load, loadFrom, OK } from './load-plugin-eval.ts';

test("the format's defaults go into the case, and frontmatter replaces whole values of case.yaml", () => {
  const { named } = load({
    ...evalCase('plain', OK),
    ...evalCase('both', {
      ...OK,
      prompt: '',
      fields: { tags: ['new'], env: { EVAL_NEW: '1' } },
      yaml: {
        tags: ['old'],
        runs: 5,
        execution: { prompt: 'Kept.', env: { EVAL_OLD: '1' } },
        graders: [{ name: 'z', ...regex('z') }],
      },
    }),
  });
  const { id, format, settings, action } = named.plain;
  assert.deepEqual([id, format, action.maxTurns], ['evals/plain', 'plugin-eval', 10]);
  assert.deepEqual([settings.runs, settings.threshold, settings.votes, settings.timeoutSeconds], [3, 1, 1, 300]);
  const { both } = named;
  assert.deepEqual(
    [both.tags, both.action.env, both.action.prompt, both.settings.runs],
    [['new'], { EVAL_NEW: '1' }, 'Kept.', 5],
  );
  assert.deepEqual(
    both.graders.map(({ name }) => name),
    ['z', 'ok'],
  );
});

test('cases are found in the eval directory that applies, and every suite is hidden from trials', () => {
  const moved = (folder) => under(folder, { 'prompt.md': 'Go.', 'graders/ok.md': page(regex('ok')) });
  const files = {
    ...Object.assign({}, ...['evals/a', 'evals/a/inner', 'evals/.b/c', 'evals/results/r', 'qa/slow/d'].map(moved)),
    'qa/slow/results/old.json': '{}',
    'docs/prompt.md': 'Not a case.',
  };
  const { root, ids, cases } = load(files);
  assert.deepEqual(ids, ['evals/.b/c', 'evals/a']);
  assert.deepEqual(
    outermost(suitePathsIn(cases[0].target))
      .map((path) => relative(root, path))
      .sort(),
    ['evals', 'qa/slow/d', 'qa/slow/results'],
  );
  assert.deepEqual(loadFrom(root, { evalDir: 'qa/slow' }).ids, ['qa/slow/d']);
  assert.deepEqual(loadFrom(root, {}, 'qa').ids, ['qa/slow/d']);
  assert.deepEqual(load(files, {}, { experimental: { evals: './qa/' } }).ids, ['qa/slow/d']);
  const fallback = load(files, {}, { experimental: { evals: '../qa' } });
  assert.deepEqual([fallback.ids, fallback.cases[0].warnings[0].code], [ids, 'EVAL_DIR_INVALID']);
});

test('Skill graders say what must fire, and name the subject; twins share a group', () => {
  const skill = (more, rest) => ({ ...rest, graders: { skill: used('Skill', more), ok: regex('ok') } });
  const { named, problems } = load({
    'skills/part/SKILL.md': skillFile('part'),
    'agents/mate.md': skillFile('mate'),
    'vendor/.claude-plugin/plugin.json': { name: 'vendor' },
    ...evalCase('one', skill({ input_match: '"skill":"(demo:)?greet"' })),
    ...evalCase('any', skill({}, { yaml: { skill_lab: { twin: 'one' } } })),
    ...evalCase('quiet', skill({ min: 0, max: 0 }, { fields: { plugins: ['../../vendor', '../..'] } })),
    ...evalCase('typed', skill({ min: 0, max: 0 }, { prompt: '/greet Ann' })),
    ...evalCase('agent', {
      ...OK,
      yaml: {
        skill_lab: {
          agent: 'demo:mate',
          twin: 'any',
          turns: ['More.'],
          answers: { 'Sure?': 'No' },
          graders: [{ name: 'ru', type: 'language', expect: 'RU' }],
        },
      },
    }),
  });
  assert.deepEqual(problems, []);
  const of = (name) => [
    named[name].subject.name,
    ...named[name].selection.map(({ expect, skills }) => `${expect} ${skills}`),
  ];
  assert.deepEqual(['one', 'any', 'quiet', 'typed', 'agent'].map(of), [
    ['greet', 'fire greet'],
    ['demo', 'fire '],
    ['demo', 'quiet '],
    ['greet', 'quiet part'],
    ['mate'],
  ]);
  assert.deepEqual(
    ['one', 'any', 'agent', 'quiet'].map((name) => named[name].group),
    ['evals/agent', 'evals/agent', 'evals/agent', null],
  );
  assert.deepEqual([named.quiet.target.name, named.quiet.companions[0].name], ['demo', 'vendor']);
  const { action, graders, language } = named.agent;
  assert.deepEqual(
    [action.turns, action.answers, language, graders.map(({ hard }) => hard)],
    [['More.'], { 'Sure?': 'No' }, 'ru', [false, true]],
  );
});

const SUITE_FILES = Object.keys(FILES).filter((path) => /^evals.*\.(md|yaml|json)$/.test(path));

test('a suite gives the same cases however it was saved', () => {
  const root = project(FILES);
  const shown = () => {
    const { cases, problems } = loadFrom(root);
    return [
      problems,
      cases.map(({ id, action, graders, settings, selection }) => ({ id, action, graders, settings, selection })),
    ];
  };
  const clean = shown();
  assert.deepEqual([clean[0], clean[1].length], [[], 10]);
  const originals = SUITE_FILES.map((path) => [join(root, path), readFileSync(join(root, path), 'utf8')]);
  for (const save of [
    (text) => `\uFEFF${text}`,
    (text) => text.replaceAll('\n', '\r\n'),
    (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
    (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
    (text) => `\n${text.replace(/^(---|\w+:.*)$/gm, '$1  ')}\n \n`,
  ]) {
    for (const [file, text] of originals) writeFileSync(file, save(text));
    assert.deepEqual(shown(), clean, String(save));
  }
  const shouted = load(
    under('evals/a', {
      'Prompt.MD': 'Go.',
      'CASE.yaml': 'schema_version: "1.1"\nname: loud',
      'Graders/ok.MD': page(regex('ok')),
    }),
  );
  assert.deepEqual(
    shouted.named.loud.graders.map(({ name }) => name),
    ['ok'],
  );
});

test('a damaged file loads or is refused with its place, and never crashes the reader', () => {
  const root = project(FILES);
  const pieces = [
    '',
    ':',
    '\n',
    '---\n',
    '- ',
    '[',
    '{',
    '"',
    '*a',
    '&a ',
    '\0',
    '(',
    '\\',
    ' null',
    '__proto__: 1\n',
    'constructor: x\n',
    '{{file:',
    '1e999',
    '../',
    '\t',
  ];
  const edit = fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom(...pieces));
  const outcomes = new Set();
  const files = fc.oneof(
    fc.constantFrom(...SUITE_FILES),
    fc.constantFrom(...SUITE_FILES.filter((path) => /yaml$|mocks/.test(path))),
  );
  fc.assert(
    fc.property(files, fc.array(edit, { minLength: 1, maxLength: 3 }), (path, edits) => {
      const original = readFileSync(join(root, path), 'utf8');
      const damage = (text, [at, cut, piece]) =>
        text.slice(0, at % (text.length + 1)) + piece + text.slice((at % (text.length + 1)) + cut);
      writeFileSync(join(root, path), edits.reduce(damage, original));
      try {
        const { cases, problems } = loadFrom(
          root,
          {},
          path.replace(/\/(graders\/.*|mocks\/.*|[^/]*)$/, '').replace(/^evals$/, 'evals/shadow'),
        );
        assert.equal(cases.length, problems.length > 0 ? 0 : 1);
        for (const { file, line, fix } of problems) assert.ok(file && line > 0 && fix);
        outcomes.add(cases.length);
      } finally {
        writeFileSync(join(root, path), original);
      }
    }),
    { seed: 11, numRuns: 150 },
  );
  assert.equal(outcomes.size, 2);
});
