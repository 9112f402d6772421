import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, steps } from '../../support/model.ts';
import { demoPlugin, project, skillFile, write } from '../../support/project.ts';

const FIRED = '---\ntype: tool_used\ntool: Skill\n---\n';
const AHOY = '---\ntype: regex\npattern: Ahoy\n---\n';

test('a misnamed grader or prompt is pointed out, and so is a case that only checks the Skill call', async () => {
  const cwd = project(
    demoPlugin({
      'evals/a/prompt.md': 'Greet Ann.',
      'evals/a/graders/fired.md': FIRED,
      'evals/a/graders/ahoy.txt': AHOY,
      'evals/b/promt.md': 'Greet Bob.',
      'evals/b/graders/ahoy.md': AHOY,
    }),
  );
  const { code, card } = await evaluate(cwd, script(), ['--runs', '1']);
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
});

test('compare finds a regression between runs whose arms made them score a Skill grader differently', async () => {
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
  const model = script({
    agent: (request) => ('demo:greet' in request.skills ? aided(request) : 'Hi'),
  });
  await evaluate(cwd, model, ['--runs', '4']);
  write(cwd, { 'skills/greet/SKILL.md': skillFile('greet', { body: 'Be brief.' }) });
  const after = await evaluate(cwd, model, ['--runs', '4', '--ablation', 'none']);
  assert.equal(after.cases.a.arms.with.score, 0.5);
  const { code, json } = await lab(['compare', 'previous', 'latest', '--json'], { cwd });
  assert.deepEqual([code, json.comparison.verdict, json.comparison.delta, json.changed], [2, 'worse', -1, []]);
});
