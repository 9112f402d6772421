import assert from 'node:assert/strict';
import { test } from 'node:test';
import { untestedParts } from '../../../lib/score/coverage.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, steps, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, rubric } from '../../support/project.ts';

const ask = (question) => ({
  tool: 'AskUserQuestion',
  input: {
    questions: [
      {
        question,
        header: 'Tone',
        multiSelect: false,
        options: ['Warm', 'Cold'].map((label) => ({ label, description: label })),
      },
    ],
  },
});
/** Passes a criterion whose text is in the evidence. */
const judge = (judged) => verdicts(judged, (text) => (judged.evidence.includes(text) ? 'PASS' : 'FAIL'));
const BOTH_ARMS = ['--ablation', 'with-without'];

test('an interviewing skill completes, with the same answers and turns in both arms', async (t) => {
  const interview = steps(
    ask('Which tone should it have?'),
    'Thanks. Who is the greeting for?',
    ({ prompt, toolResults }) =>
      `Ahoy ${prompt.split('\n').at(-1)}, in a ${/="(\w+)"/.exec(toolResults.at(-1))?.[1]} tone. Anything else?`,
    ({ prompt }) => `Done: ${prompt.split('\n').at(-1)}`,
  );
  const model = await scriptedModel(t, { agent: interview, judge });
  const dialogue =
    '\n## Answers\n\n- which tone :: Warm\n- Who is the greeting for? :: Ada\n\n## Turns\n\n1. Make it shorter.\n';
  const criteria = ['Ahoy Ada, in a Warm tone', 'Done: Make it shorter.'];
  const cwd = project(demoPlugin({ 'tests/t/test.md': rubric('/greet a friend', criteria) + dialogue }));
  const { cases } = await evaluate(cwd, model, BOTH_ARMS);
  const answers = [
    { question: 'Which tone should it have?', answer: 'Warm' },
    { question: 'Who is the greeting for?', answer: 'Ada' },
  ];
  for (const { trials } of [cases.t.arms.with, cases.t.arms.without])
    assert.deepEqual([trials[0].score, trials[0].ending, trials[0].answers], [1, 'completed', answers]);
  assert.deepEqual([cases.t.verdict, cases.t.arms.with.fired], ['PASS', 1]);
  assert.match(model.judgeRequests[0].judged.evidence, /who answered "Ada" ===\nWho is the greeting for\?/);
  assert.match(read(cwd, 'tests/t/result.md'), /\| Which tone should it have\? \| Warm \|/);
});

test('a trial that ends on an unanswered question is graded as it stands, and the question is shown', async (t) => {
  const scripts = {
    tool: steps(ask('Which tone?')),
    plain: steps('Before I start, I need to know one thing. Who is it for?'),
    wanted: steps('Who is it for?'),
    offer: steps('Hello there. Anything else?'),
    wrote: steps(
      ({ cwd }) => ({ tool: 'Write', input: { file_path: `${cwd}/a.txt`, content: 'Hi' } }),
      'Is that right?',
    ),
    endless: steps('Who is it for?'),
  };
  const model = await scriptedModel(t, { agent: (request) => scripts[request.prompt.split('\n')[0]](request), judge });
  const files = Object.keys(scripts).map((name) => [
    `tests/${name}/test.md`,
    rubric(name, [name === 'wanted' ? 'Who is it for' : 'Ahoy']) +
      (name === 'endless' ? '## Answers\n- who :: Ada' : ''),
  ]);
  const cwd = project(demoPlugin(Object.fromEntries(files)));
  const { cases } = await evaluate(cwd, model);
  assert.deepEqual(
    Object.keys(scripts).map((name) => cases[name].verdict ?? cases[name].status),
    ['FAIL', 'FAIL', 'PASS', 'FAIL', 'FAIL', 'FAIL'],
  );
  assert.equal(cases.endless.arms.with.trials[0].answers.length, 3);
  const { code, text } = await lab(['evaluate', '--case', 'plain', '--case', 'tool'], { cwd, model });
  assert.equal(code, 2);
  assert.match(text, /trial asked "Who is it for\?"/);
  assert.match(text, /trial asked "Which tone\?"/);
});

test('a baseline that stops to ask is pointed out, since it widens the gain', async (t) => {
  const model = await scriptedModel(t, {
    agent: ({ skills }) => (skills['demo:greet'] ? 'Ahoy.' : 'For whom?'),
    judge,
  });
  const cwd = project(demoPlugin({ 'tests/t/test.md': rubric('Greet.', ['Ahoy']) }));
  const { text } = await lab(['evaluate', ...BOTH_ARMS], { cwd, model });
  assert.match(text, /1 of 1 trial without it asked "For whom\?"/);
});

test('a case runs as an agent or checks that Claude delegates, and its baseline has no agent', async (t) => {
  const agentFile = (name) =>
    `---\nname: ${name}\ndescription: Reviews.\ntools: Read\nmodel: opus\n---\nYou are the ${name}.`;
  const reviews = steps(({ cwd }) => ({ tool: 'Read', input: { file_path: `${cwd}/README.md` } }), 'Reviewed.');
  const delegates = steps(
    { tool: 'Agent', input: { subagent_type: 'demo:reviewer', description: 'Review', prompt: 'Look.' } },
    'Reviewed.',
  );
  const agent = (request) => {
    if (request.text.includes('You are the reviewer.')) return reviews(request);
    if (request.prompt === 'Do it yourself.') return 'Reviewed.';
    return JSON.stringify(request.body).includes('demo:reviewer') ? delegates(request) : 'No idea.';
  };
  const model = await scriptedModel(t, { agent, judge });
  const header = '---\ndelegates-to: reviewer\n---\n';
  const cwd = project(
    demoPlugin({
      'agents/reviewer.md': agentFile('reviewer'),
      'agents/idle.md': agentFile('idle'),
      'tests/agents/reviewer/as/test.md': rubric('Review it.', ['Reviewed.']),
      'tests/handed/test.md': rubric('Get it reviewed.', ['Reviewed.', 'README.md'], header),
      'tests/kept/test.md': rubric('Do it yourself.', ['Reviewed.'], header),
    }),
  );
  const { cases, card } = await evaluate(cwd, model, BOTH_ARMS);
  const used = (name) =>
    cases[name].arms.with.trials[0].agents.map(({ via, model: id, tools }) => [via, id.split('-')[1], tools]);
  assert.deepEqual(used('as'), [['main', 'haiku', ['Read']]]);
  assert.deepEqual(used('handed'), [['delegated', 'opus', ['Read']]]);
  for (const { verdict, delta, arms } of [cases.as, cases.handed])
    assert.deepEqual(
      [verdict, delta, arms.without.prompt, arms.without.trials[0].agents],
      ['PASS', 1, arms.with.prompt, []],
    );
  assert.deepEqual(
    [cases.kept.verdict, cases.kept.reason],
    ['FAIL', 'Claude must delegate to reviewer, and did in 0 of 1 trial.'],
  );

  const untestedBy = (...some) => untestedParts(card.provenance, some)[0].agents;
  assert.deepEqual([untestedBy(cases.kept), untestedBy(cases.kept, cases.as)], [['idle', 'reviewer'], ['idle']]);
  const { text } = await lab(['evaluate', '--verbose'], { cwd, model });
  assert.match(text, /Agent reviewer was delegated to in 1 trial, on claude-opus\S+, and called Read\./);
  assert.match(text, /No case in this run exercised: skill greet; agent idle\./);
});
