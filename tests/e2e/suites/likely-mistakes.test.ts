import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { demoPlugin, project, skillFile, write } from '../../support/project.ts';

const FIRED = '---\ntype: tool_used\ntool: Skill\n---\n';
const AHOY = '---\ntype: regex\npattern: Ahoy\n---\n';

test('a misnamed grader or prompt is pointed out, and so is a case that only checks the Skill call', async (t) => {
  const cwd = project(
    demoPlugin({
      'evals/a/prompt.md': 'Greet Ann.',
      'evals/a/graders/fired.md': FIRED,
      'evals/a/graders/ahoy.txt': AHOY,
      'evals/b/promt.md': 'Greet Bob.',
      'evals/b/graders/ahoy.md': AHOY,
    }),
  );
  const { code, card } = await evaluate(cwd, await scriptedModel(t), ['--runs', '1']);
  assert.equal(code, 2);
  assert.deepEqual(
    card.problems.map(({ file, fix }) => [file, fix]),
    [['evals/b/promt.md', 'Rename this file to prompt.md.']],
  );
  assert.deepEqual(
    card.warnings.map(({ code, file }) => [code, file]),
    [['GRADER_IGNORED', 'evals/a/graders/ahoy.txt']],
  );
  assert.match(card.remaining_human_review_points[0], /check only that the skill is called/);

  const below = await lab(['evaluate', '--dry-run'], { cwd: join(cwd, 'evals/a') });
  assert.match(below.stderr, /pass --store \.\.\/\.\.\/\.skill-lab/);
});

test('compare finds a regression between runs whose arms made them score a Skill grader differently', async (t) => {
  const cwd = project(
    demoPlugin({
      'evals/a/prompt.md': 'Greet Ann.',
      'evals/a/graders/fired.md': FIRED,
      'evals/a/graders/ahoy.md': AHOY,
    }),
  );
  const aided = steps({ tool: 'Skill', input: { skill: 'demo:greet' } }, ({ text }) =>
    text.includes('"Ahoy"') ? 'Ahoy' : 'Hi',
  );
  const model = await scriptedModel(t, {
    agent: (request) => ('demo:greet' in request.skills ? aided(request) : 'Hi'),
  });
  await evaluate(cwd, model, ['--runs', '4']);
  write(cwd, { 'skills/greet/SKILL.md': skillFile('greet', { body: 'Be brief.' }) });
  const after = await evaluate(cwd, model, ['--runs', '4', '--ablation', 'none']);
  assert.equal(after.cases.a.arms.with.score, 0.5);
  const { code, json } = await lab(['compare', 'previous', 'latest', '--json'], { cwd });
  assert.deepEqual([code, json.comparison.verdict, json.comparison.delta, json.changed], [2, 'worse', -1, []]);
});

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
