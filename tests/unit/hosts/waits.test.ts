import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Waits } from '../../../lib/hosts/claude/waits.ts';

const call = (name) => ({ kind: 'assistant', message: { content: [{ type: 'tool_use', id: name, name }] } });
const result = (name) => ({ kind: 'user', message: { content: [{ type: 'tool_result', tool_use_id: name }] } });

function waitedOnApi(...events) {
  const waits = new Waits(100, 0);
  for (const [at, event] of events) waits.see(event, at);
  return waits.wasWaitingOnApi;
}

test('a long silence with no tool or hook at work is a wait on the API', () => {
  assert.equal(waitedOnApi(), true);
  assert.equal(waitedOnApi([5, call('Bash')], [10, result('Bash')]), true);
});

test("a hanging command or hook, or steady work up to the limit, is the trial's own", () => {
  // The result that the interruption brings comes too late to count.
  assert.equal(waitedOnApi([5, call('Bash')], [101, result('Bash')]), false);
  assert.equal(waitedOnApi([5, { kind: 'hook_started', hook_id: 'a' }]), false);
  assert.equal(waitedOnApi([80, call('Read')], [81, result('Read')]), false);
});

test('a reply that is still streaming is no silence, and nor is a subagent that works out of sight', () => {
  assert.equal(waitedOnApi([90, { kind: 'stream_event' }]), false);
  assert.equal(waitedOnApi([10, { kind: 'stream_event' }]), true);
  assert.equal(waitedOnApi([5, { kind: 'task_started', task_id: 'a' }]), false);
  assert.equal(waitedOnApi([5, { kind: 'task_started', task_id: 'a', tool_use_id: 'Agent' }]), false);
});
