import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inputBills } from '../../../scripts/bench/prompt-cache.ts';

/** A block of exactly this many bytes. */
const block = (letter, bytes, mark) => ({ type: 'text', text: letter.repeat(bytes - 25), cache_control: mark });
const MARK = { type: 'ephemeral' };
const request = (sentMs, content, more) => ({
  body: { model: 'm', messages: [{ role: 'user', content }], ...more },
  sentMs,
  repliedMs: sentMs + 10,
});
const weights = (...requests) => inputBills(requests).map(({ weighted }) => weighted);
const shared = block('a', 4000, MARK);

test('a marked prefix is written, and is read only once that reply has begun', () => {
  const content = [shared, block('b', 100)];
  assert.deepEqual(inputBills([request(10, content), request(0, content), request(9, content)]), [
    { read: 4000, written: 0, plain: 100, weighted: 500 },
    { read: 0, written: 4000, plain: 100, weighted: 5100 },
    { read: 0, written: 4000, plain: 100, weighted: 5100 },
  ]);
});

test('a short prefix is not stored, and a write for an hour weighs double', () => {
  const short = [block('a', 2000, MARK)];
  assert.deepEqual(weights(request(0, short), request(20, short)), [2000, 2000]);
  assert.deepEqual(weights(request(0, [block('a', 4000, { ...MARK, ttl: '1h' }), block('b', 400, MARK)])), [8500]);
});

test('an entry belongs to one model and schema, whatever the billing line says', () => {
  const again = (more) => weights(request(0, [shared]), request(20, [shared], more))[1];
  assert.equal(again({ model: 'other' }), 5000);
  assert.equal(again({ output_config: { format: { schema: {} } } }), 5000);
  assert.equal(again({ system: [{ type: 'text', text: 'x-anthropic-billing-header: 1' }] }), 400);
});

test('an entry is found up to 19 blocks before a mark, and a string is one text block', () => {
  const read = (between) => {
    const later = [block('a', 4000), ...Array(between).fill(block('b', 100)), block('c', 100, MARK)];
    return inputBills([request(0, [shared]), request(20, later)])[1].read;
  };
  assert.deepEqual([read(18), read(19)], [4000, 0]);
  const [first, second] = [request(0, [], { system: [shared] }), request(20, [shared], { system: shared.text })];
  assert.equal(inputBills([first, second])[1].read, 4000);
});
