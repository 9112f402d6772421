import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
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
      return step === 0 ? { tool: 'Bash', input: { command: LOOK } } : 'Ahoy';
    },
  });
  await evaluate(cwd, model, ['--runs', '2', '-j', '2'], {
    ANTHROPIC_API_KEY: '',
    CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token',
  });
  assert.equal(duringFirst, 1);
  const [firsts, seconds] = [0, 1].map((at) => model.agentRequests.filter(({ step }) => step === at));
  const withIt = firsts.filter(({ skills }) => 'demo:greet' in skills);
  assert.equal(withIt.length, 2);
  assert.equal(withIt[0].text, withIt[1].text);
  assert.deepEqual(new Set(seconds.map(({ toolResults }) => toolResults[0])), new Set(['looked']));
  assert.doesNotMatch(JSON.stringify(firsts.map(({ body }) => body)), /"ttl":"1h"/);
});
