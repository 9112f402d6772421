import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { docx, paragraph, png, xlsx } from '../../support/documents.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { byCase, call } from '../../support/plugin-eval.ts';
import { demoPlugin, project, read, rubric, skillFile } from '../../support/project.ts';

const ANSWER = 'The loop on line 7 never ends.';
const RULE = 'Always greet the reader with a hearty Ahoy.';
const bash = (command) => call('Bash', { command });
const made = (name, bytes) => `echo ${bytes.toString('base64')} | base64 -d > ${name}`;

/** Passes a criterion whose text is in the evidence, and quotes it. */
function judge({ criteria, evidence }) {
  const entry = (text) =>
    evidence.includes(text) ? { quotes: [text], result: 'Pass' } : { quotes: [], result: 'fail' };
  const entries = criteria.map(({ id, text }) => ({ id, explanation: 'Scripted.', basis: 'quote', ...entry(text) }));
  return { json: { criteria: entries, notes: '' } };
}

test('work that is done as real models do it gets the score that it earned', async (t) => {
  const documents = [
    made('a.docx', docx(paragraph('Revenue rose by a third.'))),
    made('b.xlsx', xlsx({ Sales: '<row r="1"><c r="A1" t="inlineStr"><is><t>Northern region</t></is></c></row>' })),
    made('c.png', png()),
  ];
  const criteria = {
    steps: ['2 tests passed', '] Add the notes'],
    documents: ['Revenue rose by a third.', 'Northern region', 'File created: work/c.png'],
    reader: [ANSWER],
    log: [ANSWER],
  };
  const habits = ['closes', 'blocks', 'continued'].map((id) => ({
    id,
    prompt: `Do ${id}.`,
    assertions: [
      { id: 'code', type: 'contains', expected: ANSWER },
      { id: 'judged', type: 'llm-rubric', expected: ANSWER },
    ],
  }));
  const tests = Object.entries(criteria).map(([name, texts]) => [
    `tests/${name}/test.md`,
    rubric(
      `Do ${name}.`,
      texts.map((text) => `PASS: ${text}`),
    ),
  ]);
  const cwd = project(
    demoPlugin({
      'skills/greet/SKILL.md': skillFile('greet', { body: RULE }),
      'skills/greet/evals/output-evals.json': { cases: habits },
      ...Object.fromEntries(tests),
    }),
  );
  const model = await scriptedModel(t, {
    judge,
    agent: byCase({
      closes: () => [{ say: ANSWER, ...call('Glob', { pattern: '*' }) }, 'The review is above.'],
      blocks: () => [{ say: [ANSWER, 'That is all.'] }],
      continued: () => [{ say: ANSWER.slice(0, 6), stop: 'max_tokens' }, ANSWER.slice(6)],
      steps: () => [bash('echo $((1+1)) tests passed; echo x > n; git add n; git commit -m "Add the notes"'), 'Done.'],
      documents: () => [bash(documents.join('; ')), 'Done.'],
      reader: ({ text }) => [
        call('Skill', { skill: 'demo:greet' }),
        bash(`cat "${/Base directory for this skill: (.+)/.exec(text)?.[1]}/SKILL.md"; pwd`),
        ANSWER,
      ],
      log: () => [bash('yes "A line of the log." | head -c 7000000 > run.log'), ANSWER],
    }),
  });
  const { cases } = await evaluate(cwd, model, [
    '--runs',
    '1',
    '--ablation',
    'none',
    '--trust-plugin',
    '--report',
    'r.html',
  ]);
  const names = [...habits.map(({ id }) => id), ...Object.keys(criteria)];
  assert.deepEqual(
    names.map((name) => [name, cases[name].verdict, cases[name].arms.with.score]),
    names.map((name) => [name, 'PASS', 1]),
  );
  assert.equal(model.judgeRequests.length, names.length);
  const requestOf = (name) => model.judgeRequests.find(({ judged }) => judged.task.includes(`Do ${name}.`));
  assert.ok(model.agentRequests.some(({ toolResults }) => toolResults.at(-1)?.includes(RULE)));
  assert.doesNotMatch(requestOf('reader').prompt, /hearty|plugins|demo|SKILL/);
  assert.ok(requestOf('documents').body.messages[0].content.some(({ type }) => type === 'image'));
  assert.doesNotMatch(JSON.stringify(requestOf('log').body), /reasoning|earn nothing/);

  const disclosed = /Not graded in full: work\/run\.log \(only the first and last \d+ kB of 7\.0 MB are shown\)/;
  assert.match((await lab(['report', '--case', 'log'], { cwd })).text, disclosed);
  assert.match(read(join(cwd, 'r.html')), disclosed);
});

test("a plugin's Stop hook that asks for one more line costs it nothing", async (t) => {
  const command = 'grep -q \'"stop_hook_active":true\' || { echo "Add a sign-off." >&2; exit 2; }';
  const cwd = project(
    demoPlugin({
      'hooks/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } },
      'skills/greet/evals/evals.json': { evals: [{ id: 1, prompt: 'Do review.', assertions: [ANSWER] }] },
    }),
  );
  const model = await scriptedModel(t, { judge, agent: byCase({ review: () => [ANSWER, 'Signed off.'] }) });
  const { card } = await evaluate(cwd, model, ['--runs', '1', '--trust-plugin']);
  assert.deepEqual([card.cases[0].arms.with.score, card.cases[0].delta, model.agentRequests.length], [1, 0, 3]);
});
