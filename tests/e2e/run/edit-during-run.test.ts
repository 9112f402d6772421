import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { call, evalCase, regex } from '../../support/plugin-eval.ts';
import { demoPlugin, project, write } from '../../support/project.ts';

test('an edit during a run reaches no trial, and so poisons none that is reused', async (t) => {
  const inputs = (word) => ({ 'setup.sh': `echo ${word} | cat - "$(dirname "$0")/more" > in.txt`, more: word });
  const files = (word) =>
    evalCase('a', {
      fields: { allowed_tools: ['Read'], runs: 2 },
      yaml: { context: { scaffold_script: 'setup.sh' } },
      graders: { first: regex('first'), second: regex('second', { match: 'not_contains' }) },
      files: inputs(word),
    });
  const cwd = project(demoPlugin(files('first')));
  const model = await scriptedModel(t, {
    agent: steps(call('Read', { file_path: 'in.txt' }), ({ toolResults }) => {
      write(cwd, files('second'));
      return toolResults[0];
    }),
  });
  for (const reused of [0, 2]) {
    const { cases } = await evaluate(cwd, model, ['--ablation=none', '--concurrency=1', '--trust-plugin']);
    assert.deepEqual([cases.a.arms.with.score, cases.a.arms.with.reused], [1, reused]);
    write(cwd, files('first'));
  }
});
