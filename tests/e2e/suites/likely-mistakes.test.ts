import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { demoPlugin, project, write } from '../../support/project.ts';

test('a grant with a path pattern lets a trial write only there, and our own reports are no edit', async (t) => {
  const created = (path, exists) => `---\ntype: file_exists\npath: ${path}\nexists: ${exists}\n---\n`;
  const cwd = project(
    demoPlugin({
      'evals/a/prompt.md': 'Write.',
      'evals/a/graders/in.md': created('docs/a.md', true),
      'evals/a/graders/out.md': created('b.md', false),
    }),
  );
  const writing = (path) => (request) => ({
    tool: 'Write',
    input: { file_path: `${request.cwd}/${path}`, content: 'x' },
  });
  const model = await scriptedModel(t, { agent: steps(writing('docs/a.md'), writing('b.md'), 'done') });
  const args = ['--runs', '1', '--ablation', 'none', '--allow-tools', 'Write(docs/**)'];
  const first = await evaluate(cwd, model, args);
  assert.deepEqual([first.cases.a.arms.with.score, first.cases.a.arms.with.trials[0].denials.length], [1, 1]);

  await lab(['validate', '--sarif', 'findings.sarif'], { cwd });
  write(cwd, { 'findings.json': (await lab(['validate', '--json'], { cwd })).stdout });
  const second = await evaluate(cwd, model, args);
  assert.equal(second.card.provenance.targets[0].snapshot, first.card.provenance.targets[0].snapshot);
});
