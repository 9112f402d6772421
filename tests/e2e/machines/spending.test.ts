import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { envFor, evaluate, lab } from '../../support/lab.ts';
import { gateway, listen, NO_KEY, storedLogin } from '../../support/machine.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, rubric, write } from '../../support/project.ts';

const PAST_THE_LIMIT = {
  'anthropic-ratelimit-unified-status': 'rejected',
  'anthropic-ratelimit-unified-overage-status': 'allowed',
};
const SUITE = demoPlugin({ 'evals/a/test.md': rubric('Greet me.') });

test('on paid extra usage nothing more starts, on any model, until the printed command sets a limit', async (t) => {
  const cwd = project(SUITE);
  write(envFor(cwd).HOME, storedLogin());
  const model = await scriptedModel(t);
  const front = await gateway(t, model, undefined, PAST_THE_LIMIT);
  const stopped = await lab(['evaluate', '--models=haiku,sonnet', '-j1'], { cwd, model: front, env: NO_KEY });

  assert.deepEqual([stopped.code, model.agentRequests.length, model.judgeRequests.length], [3, 1, 0]);
  assert.match(stopped.text, /more would be billed as extra usage/);
  const [, next] = /skill-lab (evaluate --resume \S+ --max-cost-usd [\d.]+)/.exec(stopped.text);
  const resumed = await lab([...next.split(' '), '--json'], { cwd, model: front, env: NO_KEY });
  assert.deepEqual([resumed.code, model.agentRequests.length, model.judgeRequests.length], [0, 2, 2]);
  assert.match(resumed.stdout, /"code": ?"EXTRA_USAGE"/);
});

test('a monthly spend cap stops the run at the first trial or call of the judge that meets it', async (t) => {
  const cwd = project(SUITE);
  const model = await scriptedModel(t);
  const error = {
    type: 'rate_limit_error',
    message: 'Paused.',
    details: { error_code: 'enforced_spend_limit_reached' },
  };
  const api = { refused: 0, isCapped: () => true };
  const server = createServer(async (incoming, response) => {
    if (incoming.method !== 'POST') return response.writeHead(404).end();
    const body = Buffer.concat(await incoming.toArray());
    const reply = api.isCapped(JSON.parse(body))
      ? Response.json({ type: 'error', error }, { status: 429 })
      : await fetch(`${model.url}/v1/messages`, { method: 'POST', body });
    if (!reply.ok) api.refused++;
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') }).end(await reply.text());
  });
  const front = { url: await listen(t, server) };

  const trials = await evaluate(cwd, front, ['--runs=3', '-j1']);
  // Claude Code retries once here, and tells the cause only afterwards.
  assert.deepEqual([trials.code, trials.card.stop_reason, api.refused], [4, 'usage_limit', 2]);

  Object.assign(api, { refused: 0, isCapped: (body) => Boolean(body.output_config?.format) });
  const judge = await evaluate(cwd, front);
  assert.deepEqual([judge.code, judge.card.stop_reason, api.refused], [3, 'usage_limit', 1]);
});
