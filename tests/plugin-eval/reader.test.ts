import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { runOptionsSchema } from '../../lib/model/options.ts';
import { suitePathsIn } from '../../lib/suite/discover.ts';
import { loadSuites } from '../../lib/suite/load.ts';
import { outermost } from '../../lib/system/paths.ts';
import { Targets } from '../../lib/target/locate.ts';
import { evalCase, page, realServers, regex, used } from '../support/plugin-eval.ts';
import { demoPlugin, project, skillFile, under } from '../support/project.ts';
import { FILES } from './whole-suite.ts';

const OK = { graders: { ok: regex('ok') } };

function loadFrom(root, flags = {}, path = '.') {
  const options = runOptionsSchema.parse({ ...flags, paths: [join(root, path)] });
  const loaded = loadSuites(options.paths, new Targets(), options);
  return {
    root,
    ...loaded,
    ids: loaded.cases.map(({ id }) => id),
    named: Object.fromEntries(loaded.cases.map((each) => [each.name, each])),
  };
}

function load(files, flags, manifest) {
  return loadFrom(project(demoPlugin(files, manifest)), flags);
}

const said = (root, { file, line, message, fix }) => `${relative(root, file)}:${line} ${message} ${fix}`;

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
  assert.deepEqual([settings.runs, settings.threshold, settings.votes, settings.timeoutSeconds], [3, 1, 3, 300]);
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

const grader = (fields, more) => ({ graders: { g: fields }, ...more });
const ours = (fields) => ({ ...OK, yaml: { skill_lab: { graders: [{ name: 'g', ...fields }] } } });
const mock = (text) => ({ ...OK, files: { 'mocks/db/get.md': text } });

const STOPS = [
  [{ ...OK, yaml: { max_turns: 5 } }, /case.yaml:3 `max_turns` has no effect here. Put `max_turns` under `execution:`/],
  [{ ...OK, yaml: { execution: { maxTurns: 5 } } }, /case.yaml:4 .* Write `max_turns`/],
  [{ ...OK, yaml: { schema_version: 1.1 } }, /case.yaml:1 .*in quotes/],
  [{ ...OK, fields: { scaffold_script: 'x.sh' } }, /prompt.md:2 .*under `context:` in case.yaml/],
  [{ ...OK, fields: { runs: '2' } }, /prompt.md:2 `runs` is "2"/],
  [{ ...OK, fields: { env: { EVAL_A: '1', PATH: '/' } } }, /prompt.md:4 A case may not set PATH/],
  [{ ...OK, fields: { plugins: ['../none'] } }, /prompt.md:3 There is no plugin at/],
  [{ ...OK, prompt: ' \n' }, /prompt.md:1 The case has no prompt/],
  [{}, /prompt.md:1 The case has no grader/],
  [{ ...OK, files: { 'case.yml': 'name: x' } }, /Rename it to case.yaml/],
  [{ ...OK, yaml: { context: { scaffold_script: 'git init' } } }, /case.yaml:4 There is no file "git init"/],
  [{ ...OK, yaml: { context: { add_dirs: ['../x'] } } }, /case.yaml:5 .*not inside/],
  [{ ...OK, yaml: { context: { add_dirs: ['.'] } } }, /would show the trial how it is graded/],
  [
    { ...OK, yaml: { context: { history_file: 'h.jsonl' } }, files: { 'h.jsonl': '{"role":"user"}' } },
    /h.jsonl:1 This is not a Claude Code session/,
  ],
  [{ ...OK, yaml: { graders: [{ name: 'ok', ...regex('a') }] } }, /Two graders are named ok/],
  [{ ...OK, yaml: { skill_lab: { twin: 'god' } } }, /case.yaml:4 There is no other case god. Write `good`/],
  [{ ...OK, yaml: { skill_lab: { agent: 'nobody' } } }, /case.yaml:4 demo has no agent nobody/],
  [grader('Just words.'), /g.md:1 It has no frontmatter.*type: llm/],
  [grader({ type: 'Regex' }), /g.md:2 `type` is "Regex".*"regex"/],
  [grader(page({ type: 'regex' }, '\n(a')), /g.md:5 Invalid regular expression/],
  [grader(regex('(?i)a')), /g.md:3 .*`flags: i`/],
  [grader(regex('a|', { match: 'not_contains' })), /g.md:3 g can never pass/],
  [grader(regex('a', { target: { source: 'file', path: '../x' } })), /g.md:4 g can never pass/],
  [grader(used('Read', { input_match: '[' })), /g.md:4 Invalid regular expression/],
  [grader(used('Read', { max: 0 })), /g.md:4 g can never pass.*`min: 0`/],
  [grader(used('Task')), /g.md:3 g can never pass.*Write Agent/],
  [grader({ type: 'tool_order', before: 'Read', after: 'Read' }), /g.md:4 g can never pass/],
  [grader({ type: 'file_exists', path: './a.md' }), /g.md:3 g can never pass/],
  [grader({ type: 'baseline', baseline_file: 'b.jsonl', criteria: 'x' }), /g.md:3 There is no file/],
  [ours({ type: 'json_schema', schema: { type: 'text' } }), /case.yaml:7 It is not a valid JSON Schema/],
  [ours({ type: 'language', expect: 'Russian' }), /case.yaml:7 .* ru /],
  [mock(page({ abort_when: 'x' }, 'a')), /get.md:2 `abort_when` is for agent mocks/],
  [mock(page({ expect: { a: '/(/' } }, 'a')), /get.md:3 Invalid regular expression/],
  [mock('a\n{{file:fixtures/{input.id}.json}}'), /get.md:2 No file in the mock's folder fits/],
];
const WARNINGS = [
  [{ ...OK, yaml: { owner: 'docs' } }, /case.yaml:3 `owner` is not a known key, and has no effect/],
  [{ ...OK, fields: { allowed_tools: ['Read', 'Bash(git *)'] } }, /prompt.md:4 .*not granted. Pass --allow-tools Bash/],
  [{ ...OK, fields: { allowed_tools: ['mcp__db__get'] } }, /prompt.md:3 .*has no mock/],
  [grader(regex('a', { target: 'mock_calls', arm: 'both' })), /g.md:5 .*inflates the gain/],
  [grader(regex('a*')), /g.md:3 g can never fail/],
  [grader(used('Read', { min: 0 })), /g.md:4 g can never fail/],
  [grader(used('read', { min: 0, max: 0 })), /g.md:3 g can never fail.*Write Read/],
  [grader(used('Write')), /g.md:3 .*Pass --allow-tools Write/],
  [grader({ type: 'file_exists', path: 'a.md' }), /g.md:3 .*no tool that writes/],
  [grader(used('Skill', { input_match: 'gret' })), /g.md:4 .*no skill of demo/],
  [grader(used('Skill'), { prompt: '/demo:greet' }), /g.md:3 .*makes none/],
  [grader(regex('a', { hard: true })), /g.md:4 .*will refuse this case/],
  [{ ...OK, files: { 'mocks/traker/get.md': 'a' } }, /To stand in for tracker/],
];

test('each fault is reported at its line with its mend, and the other cases load', () => {
  const cases = (list, prefix) =>
    Object.assign({}, ...list.map(([spec], index) => evalCase(`${prefix}${index}`, spec)));
  const files = { ...realServers('tracker'), ...evalCase('good', OK), ...cases(STOPS, 's'), ...cases(WARNINGS, 'w') };
  const { root, problems, named, ids } = load({ ...files, 'evals/mocks/tracker/get.md': 'An issue.' });
  const only = (found, expected) => {
    assert.equal(found.length, 1, `${expected}: ${found}`);
    assert.match(found[0], expected);
  };
  for (const [index, [, expected]] of STOPS.entries())
    only(
      problems.map((each) => said(root, each)).filter((text) => text.startsWith(`evals/s${index}/`)),
      expected,
    );
  for (const [index, [, expected]] of WARNINGS.entries())
    only(
      named[`w${index}`].warnings.map((each) => said(root, each)),
      expected,
    );
  assert.deepEqual([ids.length, named.good.warnings], [WARNINGS.length + 1, []]);
  assert.deepEqual(loadFrom(root, { cases: ['good'] }).problems, []);
  assert.equal(loadFrom(root, { cases: ['s1'] }).problems.length, 1);
});

test('a server with no mock is pointed out, and a grader of mock calls needs a mock', () => {
  const files = {
    ...realServers('db'),
    ...evalCase('a', OK),
    ...evalCase('b', grader(regex('a', { target: 'mock_calls' }))),
  };
  const { root, named, problems } = load(files);
  assert.match(said(root, named.a.warnings[0]), /server db has no mock.*--allow-real-servers/);
  assert.match(said(root, problems[0]), /g.md:4 .*no mock is active/);
  assert.deepEqual(loadFrom(root, { allowRealServers: true }).named.a.warnings, []);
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
