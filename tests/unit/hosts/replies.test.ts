import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseEvent } from '../../../lib/hosts/claude/events.ts';
import { Observer } from '../../../lib/hosts/claude/observer.ts';

function observe(...events) {
  const observer = new Observer();
  for (const event of events.flatMap((each) => parseEvent(JSON.stringify(each)) ?? [])) observer.see(event);
  return observer;
}
const assistant = (block, more = {}) => ({ type: 'assistant', message: { model: 'm', content: [block] }, ...more });
const says = (text, more) => assistant({ type: 'text', text }, more);
const result = (more) => ({ type: 'result', subtype: 'success', num_turns: 1, ...more });
const origin = { kind: 'task-notification' };

test('a thinking block is kept only where Claude Code marks it as a note for the user', () => {
  const thinks = (thinking, thinking_display) => assistant({ type: 'thinking', thinking }, { thinking_display });
  const { transcript, replies } = observe(
    says('Done.'),
    thinks('Reasoning.'),
    thinks('More reasoning.', 'summarized'),
    thinks('', 'updates'),
    thinks('A note.', 'updates'),
    result(),
  );
  assert.deepEqual(transcript.slice(1), [{ kind: 'assistant', text: 'A note.', agent: null, summary: true }]);
  assert.deepEqual(replies, ['Done.']);
});

test("a turn that a background task starts is part of the answer before it, and its notice is not the user's", () => {
  const notice = { type: 'user', isReplay: true, origin, message: { content: '<task-notification>' } };
  const { transcript, replies, turns } = observe(
    ...[says('Started.'), result()],
    ...[notice, says('It passed.'), result({ origin })],
    result({ origin }),
  );
  assert.deepEqual(replies, ['It passed.']);
  assert.equal(turns, 3);
  assert.ok(transcript.every(({ kind }) => kind === 'assistant'));
});

test("a typed skill's subagent gives the reply, unless it failed", () => {
  const forked = (ending) =>
    observe(
      { type: 'system', subtype: 'task_started', description: '/demo:review' },
      says('Looks sound.', { parent_tool_use_id: 'forked-command-demo:review' }),
      result(ending),
    );
  const { transcript, replies } = forked({ result: 'Looks sound.' });
  assert.deepEqual(replies, ['Looks sound.']);
  assert.deepEqual(transcript, [
    { kind: 'user', text: '/demo:review', agent: null },
    { kind: 'assistant', text: 'Looks sound.', agent: null },
  ]);
  assert.deepEqual(forked({ result: 'API Error', is_error: true }).replies, ['']);
});
