import assert from 'node:assert/strict';
import { test } from 'node:test';
import { suitePathsIn } from '../../../lib/suite/discover.ts';
import { oncePerKind } from '../../../lib/suite/unused-keys.ts';
import { demoPlugin, project, under } from '../../support/project.ts';
import { loadAt, stagedPaths } from '../../support/suites.ts';

const load = (files) => loadAt(project(demoPlugin(files)));
const CRITERIA = {
  context: 'Greeting at sea.',
  type: 'weighted_checklist',
  checklist: [
    { name: 'Word', description: 'Says Ahoy', max_score: 70, category: 'INTENT' },
    { name: 'Name', description: 'Names Sam', max_score: 30 },
  ],
};
const scenario = (name, files = {}) =>
  under(`evals/${name}`, { 'task.md': 'Greet Sam.\n', 'criteria.json': CRITERIA, ...files });

test('a Tessl scenario keeps its weights, inputs and set-up, and skips where it starts from another repository', () => {
  const { cases, problems, warnings } = load({
    ...scenario('a', { 'capability.txt': 'Greets', 'resources/crew.md': '', 'setup.sh': 'touch x' }),
    ...scenario('b', {
      'scenario.json': { fixtures: { app: { type: 'directory', path: '../repo', installPath: 'app' } } },
    }),
    ...scenario('c', { 'scenario.json': { fixtures: { app: { type: 'commit', repoUrl: 'x', ref: 'y' } } } }),
    'evals/d/criteria.json': CRITERIA,
    'evals/repo/main.js': '',
  });
  const [a, b, c] = cases;
  assert.deepEqual(
    a.graders.map(({ text, weight }) => [text, weight]),
    [
      ['Word: Says Ahoy', 70],
      ['Name: Names Sam', 30],
    ],
  );
  assert.deepEqual(
    [a.id, a.action.prompt, a.scenario, a.subject.name],
    ['evals/a', 'Greet Sam.', 'Greeting at sea.', 'greet'],
  );
  assert.deepEqual([stagedPaths(a), stagedPaths(b), a.skip, b.skip], [['crew.md'], ['app/main.js'], null, null]);
  assert.match(a.workspace.setup.file, /a[\\/]setup\.sh$/);
  assert.deepEqual(
    [c.skip.code, problems.map(({ code }) => code), warnings],
    ['FIXTURE_REMOTE', ['PROMPT_MISSING'], []],
  );
});

const waza = (tasks, header = '') =>
  under('tests/greet', {
    'eval.yaml': `name: e\nskill: greet\nconfig: { trials_per_task: 2, model: gpt-5 }\n${header}tasks:\n  - "tasks/*.yaml"\n`,
    'fixtures/crew.md': 'Sam',
    ...Object.fromEntries(
      tasks.map((task, index) => [`tasks/${index}.yaml`, { inputs: { prompt: 'Greet Sam' }, ...task }]),
    ),
  });

test("a waza task gets the suite's graders and its own, each sharing its weight among its checks", () => {
  const task = {
    id: 'hail',
    inputs: { prompt: 'Greet Sam', files: [{ path: 'crew.md' }, { path: 'a/b.md', content: 'x' }] },
    expected: { output_contains: ['Ahoy', 'Sam'], outcomes: [{ type: 'task_completed' }], should_trigger: true },
    graders: [{ name: 'card', type: 'file', weight: 3, config: { must_exist: ['card.md'] } }],
  };
  const header = 'graders:\n  - { type: text, name: calm, config: { regex_not_match: ["(?i)error"] } }\n';
  const { cases, problems, warnings } = load(waza([task], header));
  const [each] = cases;
  assert.deepEqual(
    each.graders.map(({ name, type, weight }) => `${name} ${type} ${weight}`),
    ['calm regex 1', 'card file_exists 3', 'output_contains-1 regex 0.5', 'output_contains-2 regex 0.5'],
  );
  assert.deepEqual([each.settings.runs, each.settings.threshold, each.settings.model], [2, 1, 'sonnet']);
  assert.deepEqual(
    [stagedPaths(each), each.selection],
    [['crew.md', 'a/b.md'], [{ expect: 'fire', skills: ['greet'] }]],
  );
  assert.deepEqual([cases.length, each.skip, each.warnings, problems, warnings], [1, null, [], [], []]);
  assert.ok(suitePathsIn(each.target).some((path) => /tests[\\/]greet$/.test(path)));
});

test('a waza grader that cannot be honoured skips its case, by name', () => {
  const graders = [
    { type: 'code', config: { assertions: ['len(output) > 0', 'duration_ms < 5'] } },
    { type: 'action_sequence', config: { matching_mode: 'exact_match', expected_actions: ['view'] } },
    { type: 'prompt', config: { prompt: 'Is it better?', mode: 'pairwise' } },
    { type: 'tool_constraint', config: { reject_tools: [{ tool: 'bash', command_pattern: 'rm' }] } },
    { type: 'invented' },
  ];
  const { cases } = load(
    waza(graders.map((each) => ({ expected: { output_contains: ['a'] }, graders: [{ name: 'mine', ...each }] }))),
  );
  assert.deepEqual(
    cases.map(({ skip }) => skip?.message.split(' cannot be honoured')[0]),
    graders.map(({ type }) => `The ${type} grader mine`),
  );
  const hooked = load(
    waza([{ expected: { output_contains: ['a'] } }], 'hooks: { before_task: [{ command: make }] }\n'),
  );
  assert.equal(hooked.cases[0].skip.code, 'SETUP_UNUSABLE');
});

test('a waza task runs with a limit that is not checked, and with a pattern among its texts', () => {
  const graders = [
    { type: 'behavior', config: { max_tool_calls: 5, max_duration_ms: 100 } },
    { type: 'text', config: { must_contain: [{ regex: 'a+' }] } },
  ];
  const [task] = load(waza([{ graders }])).cases;
  assert.deepEqual(
    [task.skip, task.graders.map(({ text }) => text), task.unknownKeys.map(({ name }) => name)],
    [null, ['Makes at most 5 tool calls', 'Matches a+'], ['max_duration_ms']],
  );
});

test('folders of prompt.txt are named as a suite that is not read', () => {
  const { cases, warnings } = load({ 'evals/a/prompt.txt': 'Greet Sam', 'evals/a/scenario.md': 'Sam is new.' });
  assert.deepEqual([cases, oncePerKind(warnings).map(({ code }) => code)], [[], ['SUITE_UNREAD']]);
});

test("other tools' suites are named with their tool, once for each", () => {
  const { cases, problems, warnings } = load({
    'promptfooconfig.yaml': 'prompts: [hi]\n',
    'tests/a/eval.yaml': 'stimuli:\n  - name: a\n    prompt: Hi\n    rubric: [Greets]\n',
    'tests/b/eval.yaml': 'stimuli:\n  - name: b\n    prompt: Hi\n',
    'tests/c/eval.yaml': 'scenarios:\n  - name: c\n    prompt: Hi\n    rubric: [Greets]\n',
    'skills/greet/eval.yaml':
      'tasks:\n  - name: d\n    instruction: Hi\n    graders: [{ type: deterministic, run: x }]\n',
    'evals/prompts.csv': 'id,should_trigger,prompt\n1,true,Hi\n',
    'ml/eval.yaml': 'batch_size: 8\n',
  });
  assert.deepEqual([cases, problems], [[], []]);
  assert.deepEqual(
    oncePerKind(warnings).map(({ message }) => /suite for (.+?),/.exec(message)?.[1] ?? message),
    [
      'promptfoo',
      'skillgrade',
      'Vally',
      "dotnet's skill-validator",
      'This looks like a suite, in no format that Skill Lab runs.',
    ],
  );
  assert.match(oncePerKind(warnings)[2].message, /The same goes for b\/eval\.yaml\./);
  for (const { fix } of warnings) assert.match(fix, /\/evaluate can draft cases/);
});
