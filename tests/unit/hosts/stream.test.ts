import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseEvent } from '../../../lib/hosts/claude/events.ts';
import { Observer, readClaudeStream } from '../../../lib/hosts/claude/observer.ts';
import { family } from '../../../lib/llm/prices.ts';
import { linesOf } from '../../../lib/system/lines.ts';

const say = (text) => JSON.stringify({ type: 'assistant', message: { model: 'm', content: [{ type: 'text', text }] } });

test('a stream gives the same events however it is chunked, with or without a final newline', async () => {
  const texts = fc.array(
    fc.string({ unit: 'grapheme' }).map((text) => `.${text}\u2028`),
    { minLength: 1, maxLength: 5 },
  );
  await fc.assert(
    fc.asyncProperty(texts, fc.array(fc.nat(400)), fc.boolean(), async (said, cuts, newline) => {
      const bytes = Buffer.from(said.map(say).join('\n') + (newline ? '\n' : ''));
      const edges = [0, ...cuts.sort((a, b) => a - b), Infinity];
      const chunks = edges.slice(1).map((end, index) => bytes.subarray(edges[index], end));
      const { transcript } = await readClaudeStream(linesOf(Readable.from(chunks)));
      assert.deepEqual(
        transcript.map(({ text }) => text),
        said,
      );
    }),
    { seed: 1 },
  );
});

test('an event of an unknown type or shape is passed over', () => {
  const type = fc.constantFrom(
    'assistant',
    'user',
    'result',
    'system',
    'control_request',
    'constructor',
    'new_in_a_later_release',
  );
  const event = fc.record({
    type,
    subtype: fc.constantFrom('init', 'hook_response', 'task_started', 'x'),
    message: fc.record({ content: fc.jsonValue() }),
    modelUsage: fc.jsonValue(),
  });
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json(), event.map(JSON.stringify)), (line) => {
      const observer = new Observer();
      for (const parsed of [parseEvent(line), parseEvent(say('last'))]) if (parsed) observer.see(parsed);
      assert.equal(observer.transcript.at(-1).text, 'last');
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a model's family ignores the provider, the date and the context size", () => {
  const ids = [
    'claude-haiku-4-5-20251001',
    'us.anthropic.claude-haiku-4-5-20251001-v1:0',
    'claude-haiku-4-5@20251001',
    'claude-haiku-4-5[1m]',
  ];
  assert.deepEqual([...new Set(ids.map(family))], ['claude-haiku-4-5']);
  assert.deepEqual([family('claude-sonnet-4-20250514'), family('house-model')], ['claude-sonnet-4', undefined]);
});
