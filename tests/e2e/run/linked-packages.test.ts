import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { evaluate } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { demoPlugin, project, rubric, skillFile, temporaryFolder, write } from '../../support/project.ts';

test("a trial's Bash reads the plugin's packages when node_modules is itself a link", async (t) => {
  const body = 'Run: cat ${CLAUDE_PLUGIN_ROOT}/node_modules/word.txt';
  const cwd = project(
    demoPlugin({ 'skills/greet/SKILL.md': skillFile('greet', { body }), 'tests/hello/test.md': rubric('/demo:greet') }),
  );
  symlinkSync(write(temporaryFolder(), { 'word.txt': 'Ahoy from a package' }), join(cwd, 'node_modules'));
  const agent = steps(({ text }) => ({ tool: 'Bash', input: { command: /Run: (cat .*)/.exec(text)[1] } }), 'Done.');
  const model = await scriptedModel(t, { agent });
  await evaluate(cwd, model);
  assert.deepEqual(model.agentRequests.at(-1).toolResults, ['Ahoy from a package']);
});
