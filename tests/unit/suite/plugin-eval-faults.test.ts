import assert from 'node:assert/strict';
import { relative } from 'node:path';
import { test } from 'node:test';
import { evalCase, page, realServers, regex, used } from '../../support/plugin-eval.ts';
import { load, loadFrom, OK } from './load-plugin-eval.ts';

const said = (root, { file, line, message, fix }) => `${relative(root, file)}:${line} ${message} ${fix}`;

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
  [grader(used('read', { min: 0, max: 0 })), /g.md:3 g can never fail.*Write Read/],
  [grader(used('WebFech', { min: 0, max: 0 })), /g.md:3 g can never fail.*Write WebFetch/],
  [grader(used('mcp__tracker__get', { min: 0, max: 0 })), /g.md:3 .*Write mcp__plugin_demo_tracker__get,/],
  [grader(used('mcp__plugin_demo_tracker__got')), /g.md:3 .*Write mcp__plugin_demo_tracker__get\./],
  [grader(used('mcp__plugin_demo_tracker')), /g.md:3 .*such as mcp__plugin_demo_tracker__get\./],
  [grader(regex('mcp__tracker__get', { target: 'trace' })), /g.md:3 .*Write mcp__plugin_demo_tracker__get,/],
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
  [{ ...OK, yaml: { owner: 'docs' } }, /case.yaml:3 `owner` is not read, and has no effect/],
  [
    { ...OK, fields: { allowed_tools: ['Bash', 'WebFetch'] } },
    /prompt.md:4 .*not granted. Pass --allow-tools WebFetch/,
  ],
  [{ ...OK, fields: { allowed_tools: ['mcp__db__get'] } }, /prompt.md:3 .*has no mock/],
  [grader(regex('a', { target: 'mock_calls', arm: 'both' })), /g.md:5 .*inflates the gain/],
  [grader(regex('a*')), /g.md:3 g can never fail/],
  [grader(used('Read', { min: 0 })), /g.md:4 g can never fail/],
  [grader(used('Write')), /g.md:3 .*not granted. Add it to `allowed_tools`/],
  [grader({ type: 'file_exists', path: 'a.md' }), /g.md:3 .*no tool that writes/],
  [grader(used('Skill', { input_match: 'gret' })), /g.md:4 .*no skill of demo/],
  [grader(used('Skill'), { prompt: '/demo:greet' }), /g.md:3 .*makes none/],
  [grader(regex('a', { hard: true })), /g.md:4 .*will refuse this case/],
  [{ ...OK, files: { 'mocks/traker/get.md': 'a' } }, /To stand in for tracker/],
];

test('each fault is reported at its line with its fix, and the other cases load', () => {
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
