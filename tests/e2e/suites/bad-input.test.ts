import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pinnedClaude } from '../../../scripts/harness.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, temporaryFolder, write } from '../../support/project.ts';

const withTest = (files = {}, manifest = {}) =>
  project(demoPlugin({ 'evals/a/test.md': rubric('Hello'), 'evals/a/result.md': 'earlier', ...files }, manifest));

for (const [name, args, message] of [
  ['no Claude Code', ['--claude', './missing'], /Claude Code is not at/],
  ['no login', [], /Claude Code is not logged in\. Run `claude auth login`/],
]) {
  test(`${name} gets one message, exit 3 and no score`, async () => {
    const cwd = withTest();
    const { code, stdout, text } = await lab(['evaluate', ...args], { cwd });
    assert.match(text, message);
    assert.deepEqual([code, stdout], [3, '']);
    assert.equal(read(cwd, 'evals/a/result.md'), 'earlier');
  });
}

test('an arm that would not load is found before any request', async (t) => {
  const model = await scriptedModel(t);
  const unmet = await evaluate(withTest({}, { dependencies: ['base@elsewhere'] }), model);
  assert.deepEqual([unmet.code, unmet.cases.a.status, unmet.card.overall_score], [3, 'missing-plugin', null]);
  assert.match(unmet.cases.a.reason, /depends on base@elsewhere.*--alongside/);

  const misspelt = await evaluate(withTest({ 'evals/a/test.md': rubric('/demo:gret Ann') }), model);
  assert.equal(misspelt.code, 3);
  assert.match(misspelt.cases.a.reason, /no such command\. Did you mean \/demo:greet\?/);

  const hooks = { hooks: { PreToolUse: [{ hooks: [{ command: 'true' }] }] } };
  const refused = await evaluate(withTest({ 'hooks/hooks.json': hooks }), model, ['--trust-plugin']);
  assert.equal(refused.cases.a.verdict, null);
  assert.equal(model.agentRequests.length, 0);
});

test("a target's own code runs only once it is trusted, and the answer is remembered", async (t) => {
  const marker = join(temporaryFolder(), 'ran');
  const cwd = withTest({
    'hooks/hooks.json': { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${marker}` }] }] } },
  });
  const model = await scriptedModel(t);
  const refused = await lab(['evaluate'], { cwd, model });
  assert.equal(refused.code, 3);
  assert.match(refused.text, /SessionStart hook: touch .*--trust-plugin/);
  assert.equal(existsSync(marker), false);
  assert.equal((await evaluate(cwd, model, ['--trust-plugin'])).code, 0);
  assert.equal(existsSync(marker), true);
  assert.equal((await evaluate(cwd, model)).code, 0);
});

test('Claude Code starts through a shim in a path with spaces', async (t) => {
  const cwd = withTest();
  const shims = write(join(temporaryFolder(), 'Program Files'), {
    'claude.cmd': `#!/bin/sh\nexec "${pinnedClaude()}" "$@"\n`,
  });
  assert.equal((await evaluate(cwd, await scriptedModel(t), ['--claude', join(shims, 'claude.cmd')])).code, 0);
});
