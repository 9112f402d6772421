import assert from 'node:assert/strict';
import { test } from 'node:test';
import { keyChange } from '../../../lib/cache/key-parts.ts';
import { describeRerun } from '../../../lib/model/rerun-reason.ts';

test('a reason to run again names the host that changed, and its version last', () => {
  const codex = { host: 'Codex', model: 'gpt-5.5', version: '0.177.3', prompt: 'a' };
  const said = (before, after) => describeRerun(keyChange({ ...codex, ...before }, { ...codex, ...after }));
  assert.equal(said({}, { version: '0.177.4' }), 'Codex changed from 0.177.3 to 0.177.4');
  assert.equal(said({}, { version: '0.177.4', prompt: 'b' }), 'the prompt changed');
  assert.equal(
    said({ host: 'Claude Code', model: 'claude-haiku-5-5' }, {}),
    'the model changed from claude-haiku-5-5 in Claude Code to gpt-5.5 in Codex',
  );
});
