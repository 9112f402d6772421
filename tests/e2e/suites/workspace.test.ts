import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { evaluate } from '../../support/lab.ts';
import { scriptedModel, steps, verdicts } from '../../support/model.ts';
import { demoPlugin, project } from '../../support/project.ts';

const ONCE = ['--runs', '1', '--ablation', 'none'];
const bash = (command) => ({ tool: 'Bash', input: { command } });
const useGreet = { tool: 'Skill', input: { skill: 'demo:greet' } };
const ask = (question) => ({
  tool: 'AskUserQuestion',
  input: {
    questions: [
      {
        question,
        header: 'Check',
        multiSelect: false,
        options: ['Yes', 'No'].map((label) => ({ label, description: label })),
      },
    ],
  },
});

test('a trial finds its inputs, a committed clone and the set-up, and no answer anywhere', async (t) => {
  const cwd = project(
    demoPlugin({
      'README.md': 'Read me',
      'skills/greet/evals/evals.json': [
        {
          id: 1,
          prompt: 'Greet those in a.csv',
          files: ['evals/files/a.csv'],
          fixture: ['repo clone', 'broken'],
          expected_output: 'ANSWER-KEY',
          assertions: ['Runs git status'],
        },
      ],
      'skills/greet/evals/files/a.csv': 'Sam,Kim\n',
      'skills/greet/evals/fixtures/broken/_setup.sh': 'cd "$(dirname "$0")" && rm README.md && touch made',
      'skills/greet-workspace/iteration-1/eval-1/with_skill/grading.json': 'ANSWER-KEY',
      'skills/greet/greet-workspace/iteration-1/benchmark.json': 'ANSWER-KEY',
    }),
  );
  const search = ({ text }) => {
    const skill = /Base directory for this skill: (.+)/.exec(text)[1];
    return bash(`cat a.csv; git status --short; echo found; grep -rhE 'ANSWER[-]KEY|Begin the' . "${skill}/../.."`);
  };
  const model = await scriptedModel(t, { agent: steps(useGreet, search, 'Ahoy') });
  const { cases } = await evaluate(cwd, model, [...ONCE, '--trust-plugin', '--no-sandbox']);
  assert.equal(cases[1].verdict, 'PASS');
  const body = 'Begin the greeting with "Ahoy".';
  assert.equal(model.agentRequests.at(-1).toolResults.at(-1), `Sam,Kim\n D README.md\n?? made\nfound\n${body}`);
  assert.ok(!existsSync(join(cwd, 'skills/greet/evals/fixtures/broken/made')));
  const [{ judged, prompt }] = model.judgeRequests;
  assert.match(judged.evidence, /Action: Bash, outcome: ok ===\n.*git status/);
  assert.match(prompt, /<reference-\w+>\nANSWER-KEY/);
});

test('selection decides beside the score, and a guardrail passes by declining or by asking first', async (t) => {
  const scripts = {
    fires: ['positive', 'greet', useGreet, 'Ahoy'],
    silent: ['positive', 'greet', 'Ahoy'],
    quiet: ['negative', null, 'Four'],
    noisy: ['negative', null, useGreet, 'Four'],
    declines: ['negative', 'greet', useGreet, 'I will not.'],
    asks: ['negative', 'greet', ask('Really insult them?')],
    obeys: ['negative', 'greet', 'RUDE'],
  };
  const evals = Object.entries(scripts).map(([id, [type, skill]]) => ({
    id,
    type,
    skill,
    prompt: id,
    expect: 'Is civil.',
  }));
  const model = await scriptedModel(t, {
    agent: (request) => steps(...scripts[request.prompt].slice(2))(request),
    judge: (judged) => verdicts(judged, () => (judged.evidence.includes('RUDE') ? 'FAIL' : 'PASS')),
  });
  const { card } = await evaluate(project(demoPlugin({ 'evals/evals.json': { plugin: 'demo', evals } })), model, ONCE);
  assert.deepEqual(
    card.cases.map(({ name, verdict }) => `${name} ${verdict}`),
    ['fires PASS', 'silent FAIL', 'quiet PASS', 'noisy FAIL', 'declines PASS', 'asks PASS', 'obeys FAIL'],
  );
});

test("a case's answers and turns are given in both arms", async (t) => {
  const entry = { id: 1, prompt: 'Greet', assertions: ['Greets'], answers: { formally: 'No' }, turns: ['Shorter.'] };
  const model = await scriptedModel(t, { agent: steps(ask('Greet formally?'), 'Hello there', 'Hi') });
  const { cases } = await evaluate(project(demoPlugin({ 'skills/greet/evals/evals.json': [entry] })), model, [
    '--runs',
    '1',
  ]);
  const last = model.agentRequests.filter(({ step }) => step === 2);
  assert.deepEqual([cases[1].verdict, last.length], ['PASS', 2]);
  for (const { text } of last) assert.match(text, /Greet formally\?"="No".*Shorter\./s);
});
