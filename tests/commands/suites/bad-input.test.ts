import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project, read, rubric } from '../../support/project.ts';

const withTest = (files) =>
  project(demoPlugin({ 'evals/a/test.md': rubric('Hello'), 'evals/a/result.md': 'earlier', ...files }));

for (const [name, args, message] of [
  ['a missing path', ['nowhere'], /nowhere There is no such file or folder/],
  ['a folder with no tests', ['empty'], /There is no .* in empty/],
  ['a filter that matches nothing', ['--case', 'z*'], /--case z\* matches no case\. Choose from: a\./],
  ['an unknown flag', ['--rnus', '3'], /unknown option '--rnus'.*Did you mean --runs/],
  ['a bad number', ['--runs', '0'], /whole number from 1/],
]) {
  test(`${name} gets one message, exit 3 and no score`, async () => {
    const cwd = withTest({ 'empty/notes.txt': '' });
    const { code, stdout, text } = await lab(['evaluate', ...args], { cwd });
    assert.match(text, message);
    assert.deepEqual([code, stdout], [3, '']);
    assert.equal(read(cwd, 'evals/a/result.md'), 'earlier');
  });
}

test('a broken test fails its gate, names its line, and does not hide the others', async () => {
  const { code, card, cases } = await evaluate(withTest({ 'evals/b/test.md': '\n---\ntarget-model: x\n' }), script());
  assert.deepEqual([code, card.hard_gates_passed, card.complete, cases.a.verdict], [2, false, false, 'PASS']);
  assert.deepEqual(
    card.problems.map(({ code, file, line }) => [code, file, line]),
    [['FRONTMATTER_UNCLOSED', 'evals/b/test.md', 2]],
  );
});
