import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { trialsOf } from '../../../lib/model/case-result.ts';
import { evaluate } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project } from '../../support/project.ts';

const LOOK =
  'for at in . .. ~ "$TMPDIR" /tmp; do ls "$at/left" 2>/dev/null; touch "$at/left" 2>/dev/null; done; echo looked';

test('the repeats of an arm send the same first request, after the first reply, and find nothing left', async (t) => {
  const evals = [{ prompt: 'Greet.', assertions: [{ type: 'contains', value: 'Ahoy' }] }];
  const cwd = project(demoPlugin({ 'skills/greet/evals/evals.json': { evals } }));
  let duringFirst = 0;
  const model = await scriptedModel(t, {
    async agent({ step }) {
      if (model.agentRequests.length === 1) duringFirst = await sleep(1500).then(() => model.agentRequests.length);
      // The first trial writes the start of its request to the cache, and the others read that.
      const read = step > 0 ? 20_000 : model.agentRequests.length > 1 ? 19_000 : 0;
      const cache = { cache_read_input_tokens: read, cache_creation_input_tokens: 20_000 + 500 * step - read };
      const usage = { input_tokens: 5, output_tokens: 100, ...cache };
      return step === 0 ? { tool: 'Bash', input: { command: LOOK }, usage } : { say: 'Ahoy', usage };
    },
  });
  const { card } = await evaluate(cwd, model, ['--runs', '2', '-j', '2'], {
    ANTHROPIC_API_KEY: '',
    CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token',
  });
  assert.equal(duringFirst, 1);
  const { cost_usd: paid, cold_cost_usd: cold } = card.comparison;
  assert.ok(Math.abs(paid.with - paid.baseline) > 0.01);
  const dearest = Math.max(...trialsOf(card.cases[0]).map(({ cost_usd }) => cost_usd));
  for (const usd of [cold.with, cold.baseline]) assert.equal(usd.toFixed(8), dearest.toFixed(8));
  const [firsts, seconds] = [0, 1].map((at) => model.agentRequests.filter(({ step }) => step === at));
  const withIt = firsts.filter(({ skills }) => 'demo:greet' in skills);
  assert.equal(withIt.length, 2);
  assert.equal(withIt[0].text, withIt[1].text);
  assert.deepEqual(new Set(seconds.map(({ toolResults }) => toolResults[0])), new Set(['looked']));
  assert.doesNotMatch(JSON.stringify(firsts.map(({ body }) => body)), /"ttl":"1h"/);
});
