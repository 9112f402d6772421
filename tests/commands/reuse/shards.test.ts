import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, verdicts } from '../../support/model.ts';
import { demoPlugin, project, rubric, write } from '../../support/project.ts';

const FILES = demoPlugin(
  Object.fromEntries([0, 1, 2, 3].map((n) => [`evals/t${n}/test.md`, rubric(`Task ${n}`, ['PASS: Greets'])])),
);
/** What differs between any two runs, however alike. */
const INCIDENTAL = /^(run_id|started_at|duration_ms|flags|tokens|\w*cost_usd)$/;
const essence = (card) =>
  JSON.parse(
    JSON.stringify(card, (key, value) => (INCIDENTAL.test(key) ? undefined : value)).replace(
      /([0-9a-f]{32})\/[0-9a-f]{32}/g,
      '$1',
    ),
  );

test('shards from different checkouts merge into the unsharded scorecard', async (t) => {
  const model = script({
    judge: (judged) => verdicts(judged, () => (judged.task.includes('Task 2') ? 'FAIL' : 'PASS')),
  });
  const whole = await evaluate(project(FILES), model);
  const checkouts = [1, 2, 3, 4, 5].map(() => project(FILES));
  const shards = await Promise.all(checkouts.map((cwd, n) => evaluate(cwd, model, ['--shard', `${n + 1}/5`])));
  const cwd = project(FILES);
  const report = (...args) => lab(['report', ...args], { cwd });

  await t.test('an empty shard is no failure', () => {
    assert.equal(shards.find(({ card }) => card.cases.length === 0).code, 0);
  });

  await t.test('a missing or doubled shard is named, and one alone does not pass for the whole', async () => {
    const { code, text } = await report(checkouts[0], checkouts[1], checkouts[1], checkouts[4]);
    assert.equal(code, 3);
    assert.match(text, /Shards 3\/5, 4\/5 are missing.*Shard 2\/5 is given more than once/);
    const alone = await report(checkouts[shards.findIndex((each) => each.code === 0 && each.card.cases.length > 0)]);
    assert.equal(alone.code, 3);
    assert.match(alone.text, /are missing/);
  });

  await t.test('the merged run equals the whole, can be rendered again, and holds its trials', async () => {
    const merged = await report(...checkouts.toReversed(), '--json');
    assert.deepEqual([merged.code, whole.code], [2, 2]);
    assert.deepEqual(essence(merged.json), essence(whole.card));
    assert.ok(Math.abs(merged.json.cost_usd - shards.reduce((sum, { card }) => sum + card.cost_usd, 0)) < 1e-9);
    assert.deepEqual((await report('--json')).json, merged.json);
    const requests = model.agentRequests.length + model.judgeRequests.length;
    assert.match((await evaluate(cwd, model)).text, /0 trials to run, 4 reused/);
    assert.equal(model.agentRequests.length + model.judgeRequests.length, requests);
  });

  await t.test('shards of another suite or with other flags are refused', async () => {
    const other = project();
    cpSync(checkouts[0], other, { recursive: true });
    write(other, { 'evals/t1/test.md': rubric('Task 1', ['PASS: Waves']) });
    await evaluate(other, model, ['--shard', '1/5', '--threshold', '0.5']);
    const { code, text } = await report(other, ...checkouts.slice(1));
    assert.equal(code, 3);
    assert.match(text, /differ in the suite.*differ in their flags/);
  });

  await t.test('shards that come without their pools still merge, with a warning', async () => {
    for (const each of checkouts) rmSync(join(each, '.skill-lab/pool'), { recursive: true, force: true });
    const { json, text } = await report(...checkouts, '--json');
    assert.equal(json.overall_score, whole.card.overall_score);
    assert.match(text, /lacks \d trial/);
  });
});
