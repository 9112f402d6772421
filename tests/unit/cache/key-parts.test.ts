import assert from 'node:assert/strict';
import { test } from 'node:test';
import { changeBetween, isHostUpdate } from '../../../lib/cache/key-parts.ts';

test('a reason to run again names the host that changed', () => {
  const codex = { 'the model': 'gpt-5.5', Codex: '0.177.3' };
  const update = changeBetween(codex, { ...codex, Codex: '0.177.4' });
  const move = changeBetween({ 'the model': 'claude-haiku-5-5', 'Claude Code': '2.1.358' }, codex);
  assert.deepEqual([update, isHostUpdate(update)], ['Codex changed from 0.177.3 to 0.177.4', true]);
  assert.deepEqual(
    [move, isHostUpdate(move)],
    ['the model changed from claude-haiku-5-5 in Claude Code to gpt-5.5 in Codex', false],
  );
});
