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

test('calibrate advises one criterion a call only where the changes are for the better', async () => {
  const criteria = ['PASS: Greets', 'PASS: Names the ship'];
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('/greet Ann', criteria) }));
  /** The ship is not named. The small judge misses that in a list, and the large one only if it is `lax`. */
  const judgeWhere =
    (lax) =>
    (judged, { body }) => {
      const misses = /opus/.test(body.model) ? lax : judged.criteria.length > 1;
      return verdicts(judged, (text) => (text === 'Greets' || misses ? 'PASS' : 'FAIL'));
    };
  const model = script({ judge: judgeWhere(false) });
  const calibrated = async (...flags) => {
    await lab(['evaluate', '--runs', '4', '--ablation', 'none', '--judge-model', 'haiku', ...flags], { cwd, model });
    return (await lab(['calibrate', '--json'], { cwd, model })).json;
  };
  const found = await calibrated();
  const counts = { compared_with: 10, verdicts: 8, changed: 4, labelled: 0 };
  const better = { ...counts, alone_right: 4, together_right: 0, advised_criteria_per_call: 1 };
  assert.deepEqual([found.complete, found.asked_alone], [true, better]);

  const paid = model.judgeRequests.length;
  const { text } = await lab(['calibrate'], { cwd, model });
  assert.match(text, /4 of the first judge's 8 verdicts differed .* Use --criteria-per-call 1\./);
  await lab(['evaluate', '--runs', '4', '--ablation', 'none', '--judge-model', 'haiku', '--criteria-per-call', '1'], {
    cwd,
    model,
  });
  assert.equal(model.judgeRequests.length, paid, 'to follow the advice costs nothing on these trials');
  assert.deepEqual((await calibrated('--criteria-per-call', '1')).asked_alone, better);

  write(cwd, { 'mine.yaml': read(cwd, found.labels_file).replaceAll('- label:', '- label: pass') });
  const labelled = await lab(['calibrate', found.run_id, '--labels', 'mine.yaml'], { cwd, model });
  assert.match(
    labelled.text,
    /your labels, asking alone was right in 0, and asking together in 4\. Use --criteria-per-call 10\./,
  );

  model.judge = judgeWhere(true);
  const worse = { ...counts, alone_right: 0, together_right: 4, advised_criteria_per_call: 10 };
  assert.deepEqual((await calibrated('--fresh')).asked_alone, worse);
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
