import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, steps } from '../../support/model.ts';
import { demoPlugin, project } from '../../support/project.ts';
import { loadGreet } from '../../support/suites.ts';

const load = (...cases) =>
  loadGreet({ cases: cases.map((each) => ({ prompt: 'p', ...each })) }, {}, 'output-evals.json');
const check = (type, expected, severity = 'quality', more = {}) => ({ id: type, type, expected, severity, ...more });

test('every type is executed, a hard failure is a gate, and review points reach the scorecard', async () => {
  const cases = [
    {
      id: 'good',
      prompt: 'Tidy a.env',
      split: 'train',
      input_files: [{ path: 'a.env', content: 'B=1\\nA=2\\n' }],
      human_review_points: ['Is the order right?'],
      assertions: [
        check('contains', '"a": 2', 'HARD'),
        check('not_contains', '#', 'soft'),
        check('equals_output', '{\\n  "a": 2\\n}\\n'),
        check('regex', '\\d'),
        check('json-schema', 'shape.json'),
        check('llm-rubric', 'Is tidy', 'quality', { minimum_score: 80 }),
        check('dangerous-script', undefined, 'hard'),
        check('contains', 'A=2', 'quality', { id: 'file', path: 'a.env' }),
        check('contains', 'absent', 'info', { id: 'remark' }),
      ],
    },
    {
      id: 'gated',
      prompt: 'Other',
      assertions: [check('not_contains', '"a"', 'hard'), ...Array(9).fill(check('contains', '2'))],
    },
    { id: 'unknown', prompt: 'Never sent', assertions: [check('contains', '2'), check('static', 'x')] },
  ];
  const cwd = project(
    demoPlugin({
      'skills/greet/evals/output-evals.json': { cases },
      'skills/greet/evals/shape.json': { type: 'object', required: ['a'] },
    }),
  );
  const model = script({
    agent: steps(({ cwd }) => ({ tool: 'Read', input: { file_path: `${cwd}/a.env` } }), '```json\n{\n  "a": 2\n}\n```'),
  });
  const { code, card, cases: got } = await evaluate(cwd, model, ['--runs', '1', '--ablation', 'none']);
  assert.deepEqual([got.good.format, got.good.verdict, got.good.arms.with.score], ['output-evals', 'PASS', 1]);
  assert.equal(got.good.arms.with.trials[0].verdicts.at(-1).result, 'fail');
  assert.ok(model.agentRequests.some(({ toolResults }) => /B=1\n.*A=2/.test(toolResults[0] ?? '')));
  assert.match(model.judgeRequests[0].judged.criteria[0].text, /80 out of 100.*Is tidy/);
  assert.deepEqual(
    [got.gated.arms.with.score, got.gated.verdict, card.hard_gates_passed, code],
    [0.9, 'FAIL', false, 2],
  );
  assert.match(card.remaining_human_review_points.join(), /good: Is the order right\?/);
  assert.deepEqual([got.unknown.status, got.unknown.verdict], ['skipped', null]);
  assert.match(got.unknown.reason, /"static".*Use one of: contains/);
});

test('an unknown type that does not count is a warning, and a case with nothing that counts is skipped', () => {
  const { cases } = load(
    { assertions: [check('contains', 'a'), check('contans', 'a', 'info')] },
    { assertions: [check('contains', 'a', 'info')] },
    { assertions: [] },
  );
  assert.deepEqual(
    cases.map(({ skip }) => skip?.code),
    [undefined, 'CHECKS_MISSING', 'CHECKS_MISSING'],
  );
  assert.equal(cases[0].warnings[0].fix, 'Write "contains".');
});

test('a check that could never fail or never run is refused, with all its neighbours', () => {
  const assertions = [
    check('contains', ''),
    check('regex', '(a'),
    check('json-schema', 'gone.json'),
    check('contains', 'a', 'critical'),
    check('llm-rubric'),
    'Greets',
  ];
  assert.deepEqual(
    load({ assertions }).problems.map(({ code }) => code),
    ['VALUE_INVALID', 'REGEX_INVALID', 'INPUT_MISSING', 'VALUE_INVALID', 'VALUE_INVALID', 'VALUE_INVALID'],
  );
});

test('a schema that is not valid is reported before any trial', async () => {
  const { root } = load(
    { id: 'bad', assertions: [check('json-schema', { type: 'objet' })] },
    { id: 'good', assertions: [check('json-schema', { type: 'object' })] },
  );
  const { json } = await lab(['evaluate', '--dry-run', '--json'], { cwd: root });
  assert.deepEqual([json.cases.map(({ name }) => name), json.problems.length], [['good'], 1]);
  assert.match(json.problems[0].message, /case bad.*type must be/);
});

test('a backslash and n is a line break only where the text has no other and plainly means one', () => {
  const rows = [
    ['a\\nb\\n', 'a\nb\n'],
    ['Notes:\\n- one', 'Notes:\n- one'],
    ['a\\nb\n'],
    ['printf("hi\\n");'],
    ['What does \\n mean?'],
    ['Open C:\\new\\a.txt'],
  ];
  const { cases } = load(
    ...rows.map(([content]) => ({ input_files: [{ path: 'a', content }], assertions: [check('contains', 'a')] })),
  );
  assert.deepEqual(
    cases.map(({ workspace, warnings }) => [workspace.fixtures[0].content, warnings.length]),
    rows.map(([written, meant]) => [meant ?? written, meant ? 1 : 0]),
  );
});

test('contains and equals_output take any text literally', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab.*+?^$()[]{}|\\/ \nя') }).filter((each) => each.trim());
  const pairs = fc.sample(fc.tuple(text, text), { seed: 3, numRuns: 300 });
  const { cases } = load(
    ...pairs.map(([each]) => ({ assertions: [check('contains', each), check('equals_output', each)] })),
  );
  pairs.forEach(([expected, other], index) => {
    const [contains, equals] = cases[index].graders.map(({ pattern }) => new RegExp(pattern));
    for (const reply of [expected, other, other + expected]) {
      assert.deepEqual(
        [contains.test(reply), equals.test(reply)],
        [reply.includes(expected), reply.trim() === expected.trim()],
      );
    }
  });
});
