import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeRequest } from '../../../lib/llm/scripted-request.ts';
import { withHabits } from '../../../scripts/habits.ts';
import { steps } from '../../support/model.ts';

/** Plays the host for each prompt in turn, and gives the model's replies. Every tool call ends with `result`. */
async function converse(respond, tools, prompts, result = { content: 'ok' }) {
  const body = { model: 'm', tools: tools.map((name) => ({ name })), messages: [] };
  const replies = [];
  for (const prompt of prompts) {
    body.messages.push({ role: 'user', content: prompt });
    for (let isWorking = true; isWorking; ) {
      const reply = await respond(describeRequest(body, {}));
      replies.push(reply);
      isWorking = Boolean(reply.tool);
      const texts = [reply.say ?? []].flat().map((text) => ({ type: 'text', text }));
      const calls = isWorking ? [{ type: 'tool_use', name: reply.tool, input: reply.input }] : [];
      body.messages.push({ role: 'assistant', content: [...texts, ...calls] });
      if (isWorking) body.messages.push({ role: 'user', content: [{ type: 'tool_result', ...result }] });
    }
  }
  return replies;
}

test('each answer comes in two blocks, before a commit, a check and a close that the tidy model never sees', async () => {
  const model = withHabits(steps({ tool: 'Read' }, 'One.\n\nTwo.', ({ step }) => `Step ${step}.`));
  const replies = await converse(model, ['Read', 'Bash'], ['Review it.', 'Again.']);
  const tools = replies.map(({ tool }) => tool);
  assert.deepEqual(tools, ['Read', 'Bash', 'Bash', undefined, 'Bash', 'Bash', undefined]);
  assert.deepEqual([replies[1].say, replies[4].say], [['One.\n\n', 'Two.'], ['Step 2.']]);
  assert.deepEqual(model.tally, { answers: 2, commits: 2, failures: [] });
});

test('a commit that fails is counted as a failure', async () => {
  const model = withHabits(() => 'Done.');
  await converse(model, ['Bash'], ['Go.'], { content: 'Read-only', is_error: true });
  assert.deepEqual(model.tally, { answers: 1, commits: 0, failures: ['"Read-only"', '"Read-only"'] });
});

test('only tools that are offered are called', async () => {
  const model = withHabits(() => 'Done.');
  assert.deepEqual(
    (await converse(model, ['Glob'], ['Go.'])).map(({ tool }) => tool),
    ['Glob', undefined],
  );
  const [only, ...others] = await converse(model, [], ['Go.']);
  assert.deepEqual([only.say.length, only.say[0], others], [2, 'Done.', []]);
});
