import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as z from 'zod';
import { askThroughSdk } from '../../../lib/hosts/claude/ask-sdk.ts';
import { serveOnLoopback } from '../../../lib/llm/loopback.ts';
import { startScriptedModel } from '../../../lib/llm/scripted-model.ts';

function ask(t, server, more) {
  t.after(() => server.close());
  const env = { ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: server.url, CLAUDE_CODE_MAX_RETRIES: '0' };
  const question = { model: 'claude-sonnet-5-6', system: 'S', shared: 'T', parts: [], schema: z.object({}) };
  return askThroughSdk({ env }, { ...question, timeoutMs: 60_000, ...more }, { effort: null, mayGiveWay: true }, {});
}

const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
/** A server whose reply begins, and then goes as `rest` says. */
const beginning = (rest) =>
  serveOnLoopback(
    () => {},
    async (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(event({ type: 'message_start', message: { content: [], usage: {} } }));
      rest(response);
    },
  );

test('a reply that never fitted its schema is discarded and paid for, and says nothing against the route', async (t) => {
  const server = await startScriptedModel(() => ({ say: '{}', stop: 'schema_enforcement_failed' }));
  const { value, failure, turnedAway, costUsd } = await ask(t, server);
  assert.deepEqual([value, failure, turnedAway, costUsd > 0], [undefined, null, undefined, true]);
});

test('a reply is known to have begun before it ends, and the time limit holds for all of it', async (t) => {
  const onBegin = t.mock.fn();
  const { failure, costUsd } = await ask(t, await beginning(() => {}), { onBegin, timeoutMs: 2000 });
  assert.deepEqual([onBegin.mock.callCount(), failure.kind, costUsd], [1, 'timeout', null]);
});

test('an error in the middle of a reply may have been billed, and says nothing against the route', async (t) => {
  const error = event({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } });
  const { failure, costUsd, turnedAway } = await ask(t, await beginning((response) => response.end(error)));
  assert.deepEqual([failure.kind, costUsd, turnedAway], ['api', null, false]);
});
