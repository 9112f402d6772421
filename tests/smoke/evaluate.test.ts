// The one whole evaluation of `npm test`: the shipped command and the real Claude Code. tests/e2e has the others.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { greeting, greetSuite, honest } from '../support/greeting.ts';
import { evaluate, lab } from '../support/lab.ts';
import { scriptedModel } from '../support/model.ts';

test('two arms of three trials are interleaved, and the gain is reported', async (t) => {
  const cwd = greetSuite([greeting]);
  const model = await scriptedModel(t, honest);
  const { code, cases } = await evaluate(cwd, model, ['-j', '1']);
  const { arms, delta } = cases[1];
  assert.deepEqual(
    [code, arms.with.score, arms.with.fired, arms.without.score, arms.without.fired, delta],
    [0, 1, 3, 0, 0, 1],
  );
  const order = model.agentRequests.filter(({ step }) => step === 0).map(({ skills }) => 'demo:greet' in skills);
  assert.equal(order.length, 6);
  for (const at of [0, 2, 4]) assert.notEqual(order[at], order[at + 1]);
  for (const { judged } of model.judgeRequests) assert.doesNotMatch(judged.evidence, /demo|Skill/);
  assert.match((await lab(['evaluate'], { cwd, model })).text, /With Without Loaded .* PASS 100% 0% 3\/3/);
});
