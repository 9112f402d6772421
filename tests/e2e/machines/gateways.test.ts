import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate } from '../../support/lab.ts';
import { gateway, strict } from '../../support/machine.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, rubric } from '../../support/project.ts';

const suite = () => project(demoPlugin({ 'evals/a/test.md': rubric('Hello') }));
const NO_SHELL = ['--disallow-tools', 'Bash'];

test("with both credentials and a model suffix, the SDK's judge sends what Claude Code sends", async (t) => {
  const model = await scriptedModel(t);
  const env = { ANTHROPIC_AUTH_TOKEN: 'dummy-token', ANTHROPIC_DEFAULT_SONNET_MODEL: 'claude-sonnet-5-5[1m]' };
  const { code, card } = await evaluate(suite(), model, [...NO_SHELL, '--model=sonnet', '--judge-model=sonnet'], env);
  const [trial, judge] = [...model.agentRequests, ...model.judgeRequests].map(({ headers, body }) => ({
    headers: ['x-api-key', 'authorization', 'anthropic-version'].map((name) => headers[name]),
    settings: [body.model, body.output_config.effort, body.thinking.type],
  }));
  assert.deepEqual([code, model.judgeRequests[0].body.tools], [0, undefined]);
  assert.deepEqual(judge, trial);
  assert.deepEqual(judge.settings, ['claude-sonnet-5-5', 'medium', 'adaptive']);
  assert.ok(card.cost_usd > 0);
});

test('a gateway that rejects a schema gets the judge through Claude Code, and a model without a price stops nothing', async (t) => {
  const model = await scriptedModel(t);
  const front = await gateway(t, model, strict);
  const models = ['--model=house-model', '--judge-model=house-model'];
  const { code, card } = await evaluate(suite(), front, [...NO_SHELL, ...models]);
  assert.deepEqual([code, card.cost_usd], [0, null]);
  assert.deepEqual(
    front.requests.map(({ rejected }) => rejected),
    [undefined, 400, undefined],
  );
});
