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
  ['a missing path', ['nowhere'], /nowhere There is no such file or folder/],
  ['a folder with no tests', ['empty'], /There is no .* in empty/],
  ['a filter that matches nothing', ['--case', 'z*'], /--case z\* matches no case\. Choose from: a\./],
  ['an unknown flag', ['--rnus', '3'], /unknown option '--rnus'.*Did you mean --runs/],
  ['a bad number', ['--runs', '0'], /whole number from 1/],
  ['no Claude Code', ['--claude', './missing'], /Claude Code is not at/],
  ['no login', [], /Claude Code is not logged in\. Run `claude auth login`/],
]) {
  test(`${name} gets one message, exit 3 and no score`, async () => {
    const cwd = withTest({ 'empty/notes.txt': '' });
    const { code, stdout, text } = await lab(['evaluate', ...args], { cwd });
    assert.match(text, message);
    assert.deepEqual([code, stdout], [3, '']);
    assert.equal(read(cwd, 'evals/a/result.md'), 'earlier');
  });
}

test('a broken test fails its gate, names its line, and does not hide the others', async (t) => {
  const { code, card, cases } = await evaluate(
    withTest({ 'evals/b/test.md': '\n---\ntarget-model: x\n' }),
    await scriptedModel(t),
  );
  assert.deepEqual([code, card.hard_gates_passed, card.complete, cases.a.verdict], [2, false, false, 'PASS']);
  assert.deepEqual(
    card.problems.map(({ code, file, line }) => [code, file, line]),
    [['FRONTMATTER_UNCLOSED', 'evals/b/test.md', 2]],
  );
});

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
