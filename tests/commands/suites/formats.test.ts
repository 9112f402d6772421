import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, steps, verdicts } from '../../support/model.ts';
import { demoPlugin, project, under } from '../../support/project.ts';

test('a Tessl scenario, a waza task and typed assertions are scored as their authors weighted them', async () => {
  const checklist = [
    { name: 'Word', description: 'Says Ahoy', max_score: 75 },
    { name: 'Rhyme', description: 'Rhymes', max_score: 25 },
  ];
  const graders = [
    {
      name: 'long',
      type: 'code',
      config: { language: 'javascript', assertions: ["output.includes('Ahoy')", 'output.length > 500'] },
    },
    { name: 'card', type: 'file', config: { must_exist: ['card.md', 'crew.md'] } },
    { name: 'brisk', type: 'behavior', config: { required_tools: ['view'], max_tool_calls: 1 } },
    { name: 'own', type: 'program', config: { command: './check.sh' } },
  ];
  const assertions = [
    { type: 'contains', value: 'ahoy' },
    { type: 'file_contains', path: 'card.md', value: 'Kim' },
  ];
  const cwd = project(
    demoPlugin({
      ...under('evals/tessl', {
        'task.md': 'Greet the crew',
        'criteria.json': { checklist },
        'resources/crew.md': 'Sam',
      }),
      ...under('evals/waza', {
        'eval.yaml': 'skill: greet\ntasks: ["tasks/*.yaml"]\n',
        'fixtures/crew.md': 'Sam',
        'check.sh': '#!/bin/sh\ngrep -q Sam "$WAZA_WORKSPACE_DIR/card.md"\n',
        'tasks/waza.yaml': { inputs: { prompt: 'Greet the crew', files: [{ path: 'crew.md' }] }, graders },
      }),
      'evaluations/typed.json': {
        query: 'Greet the crew',
        files: { 'crew.md': 'Sam' },
        assertions,
        forbidden_regex: ['Hello'],
      },
      'evaluations/lost.json': { query: 'Greet the crew', assertions, expected_tools: ['teleport'] },
    }),
  );
  const agent = steps(
    { tool: 'Read', input: { file_path: 'crew.md' } },
    ({ toolResults }) => ({
      tool: 'Write',
      input: { file_path: 'card.md', content: /Sam/.exec(toolResults.at(-1))?.[0] ?? '' },
    }),
    'Ahoy, Sam.',
  );
  const judge = (judged) => verdicts(judged, (text) => (text.includes('Ahoy') ? 'PASS' : 'FAIL'));
  const model = script({ agent, judge });
  const { cases } = await evaluate(cwd, model, ['--runs', '1', '--ablation', 'none', '--trust-plugin']);
  assert.deepEqual(
    ['tessl', 'waza', 'typed', 'lost'].map((name) => [cases[name].status, cases[name].arms.with.score?.toFixed(2)]),
    [
      ['measured', '0.75'],
      ['measured', '0.75'],
      ['measured', '0.67'],
      ['skipped', undefined],
    ],
  );
});

test('with every case skipped, a run and a dry run exit 3, and an empty shard exits 0', async () => {
  const each = { prompt: 'Greet Sam', assertions: ['Greets'], fixture: 'Two branches exist' };
  const cwd = project(demoPlugin({ 'skills/greet/evals/evals.json': [each, each] }));
  const model = script();
  const dry = await lab(['evaluate', '--dry-run'], { cwd });
  assert.match(dry.text, / 1 and 1 more case would not run: The fixture "Two branches exist" is prose/);
  const run = await lab(['evaluate'], { cwd, model });
  const shard = await lab(['evaluate', '--dry-run', '--json', '--shard', '1/50'], { cwd });
  assert.deepEqual(
    [dry.code, run.code, shard.json.cases.length, shard.code, model.agentRequests.length],
    [3, 3, 0, 0, 0],
  );
});

test("a plugin whose suite is another tool's is told so, and not that it has no cases", async () => {
  const cwd = project(demoPlugin({ 'evals/promptfooconfig.yaml': 'prompts: [hi]\n' }));
  const { code, text } = await lab(['evaluate', '--dry-run'], { cwd });
  assert.equal(code, 3);
  assert.match(text, /evals\/promptfooconfig\.yaml This is a suite for promptfoo.* \/evaluate can draft cases/);
  assert.doesNotMatch(text, /no cases/);
});
