import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { inCacheOrder } from '../../../lib/llm/prompt-cache.ts';

const long = (letter) => letter.repeat(5000);

function asker() {
  const sent = new Map();
  const ask = inCacheOrder(
    ({ parts, onBegin }) => new Promise((_, fail) => sent.set(parts.at(-1).text, { onBegin, fail })),
  );
  const put = (name, shared, evidence) => {
    const parts = [evidence, name].map((text) => ({ type: 'text', text }));
    ask({ model: 'm', system: '', shared, parts, sharesParts: true }).catch(() => {});
  };
  return { sent, put, out: () => tick().then(() => [...sent.keys()].sort().join(' ')) };
}

test("a case's first call begins before its other trials', and a trial's first before its second", async () => {
  const { sent, put, out } = asker();
  for (const name of ['a1', 'a2', 'b1', 'b2']) put(name, long('i'), long(name[0]));
  put('other', long('j'), long('a'));
  assert.equal(await out(), 'a1 other');
  sent.get('a1').onBegin();
  assert.equal(await out(), 'a1 a2 b1 other');
  sent.get('b1').fail(new Error('An outage.'));
  assert.equal(await out(), 'a1 a2 b1 b2 other');
});

test('short questions do not wait', async () => {
  const { put, out } = asker();
  for (const name of ['1', '2']) put(name, 'task', 'evidence');
  assert.equal(await out(), '1 2');
});
