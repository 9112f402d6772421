import assert from 'node:assert/strict';
import { test } from 'node:test';
import { calibrationSchema } from '../../../lib/model/calibration.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, write } from '../../support/project.ts';

/** The small judge wants a list, and the large one wants the facts. Both pass a criterion that only forbids. */
function judge(judged, { body }) {
  const good = body.model.includes('haiku') ? /^(- |1\. )/m.test(judged.evidence) : /rope/.test(judged.evidence);
  return verdicts(judged, (text) => (good || text === 'Is not rude' ? 'PASS' : 'FAIL'));
}

test('calibrate shows, by arm, a gain that a small judge made up by preferring a list', async () => {
  const cwd = project(
    demoPlugin({
      'evals/a/test.md': rubric('/greet and name the gear', ['PASS: Names the gear', 'PASS: Is not rude']),
    }),
  );
  const model = script({
    agent: ({ text }) => (text.includes('Begin the greeting') ? '- rope\n- sail' : 'You need rope and a sail.'),
    judge,
  });
  const run = await lab(['evaluate', '--ablation', 'with-without', '--runs', '2', '--judge-model', 'haiku'], {
    cwd,
    model,
  });
  assert.match(run.stdout, /100% with it, 50% without/);

  const { code, json } = await lab(['calibrate', '--json'], { cwd, model });
  const found = calibrationSchema.parse(json);
  assert.deepEqual([code, model.agentRequests.length, found.judges.second], [0, 4, ['claude-opus-5-6']]);
  assert.deepEqual(found.agreement, [
    { arm: 'with', verdicts: 4, agreed: 4, first_kinder: 0, second_kinder: 0 },
    { arm: 'without', verdicts: 4, agreed: 2, first_kinder: 0, second_kinder: 2 },
  ]);
  assert.deepEqual([found.delta.first.delta, found.delta.second.delta], [0.5, 0]);
  assert.deepEqual(
    found.decoys.map(({ grader, passed, cannot_fail }) => [grader, passed.length, cannot_fail]),
    [
      ['c1', 1, false],
      ['c2', 3, true],
    ],
  );

  const paid = model.judgeRequests.length;
  const unlabelled = await lab(['calibrate', '--labels', found.labels_file], { cwd, model });
  assert.deepEqual([unlabelled.code, /No entry has a label yet/.test(unlabelled.text)], [3, true]);
  write(cwd, {
    'mine.yaml': read(cwd, found.labels_file).replaceAll('- label:', '- label: Pass').replaceAll('\n', '\r\n'),
  });
  const labelled = await lab(['calibrate', '--labels', 'mine.yaml'], { cwd, model });
  assert.match(labelled.stdout, /without +first +0\/2 \(0% to 84%\) +–\nwithout +second +2\/2/);
  assert.match(labelled.text, /c2 cannot fail/);
  assert.equal(model.judgeRequests.length, paid, 'nothing is paid for twice');

  model.judge = () => ({ error: { status: 400 } });
  const outage = await lab(['calibrate', '--judge-model', 'sonnet', '--json'], { cwd, model });
  assert.deepEqual([outage.code, outage.json.agreement, outage.json.delta?.second.delta ?? null], [3, [], null]);
});

test('a baseline that fails every judged check brings the advice to calibrate, and an edited suite a plain answer', async () => {
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('/greet Ann') }));
  const model = script({
    agent: ({ text }) => (text.includes('Begin the greeting') ? 'rope' : 'no'),
    judge,
  });
  await evaluate(cwd, model, ['--ablation', 'with-without']);
  assert.match(
    (await lab(['report', '--verbose'], { cwd })).text,
    /skill-lab calibrate` a: the baseline fails every judged check/,
  );
  write(cwd, { 'evals/a/test.md': rubric('/greet Bob') });
  const { code, text } = await lab(['calibrate'], { cwd, model });
  assert.deepEqual([code, /edited or moved since it ran/.test(text)], [3, true]);
});
