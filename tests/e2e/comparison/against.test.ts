import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, read, skillFile, under, write } from '../../support/project.ts';
import { BROKEN, commit, git, OBEDIENT, tests } from '../../support/versions.ts';

test('a destroyed skill with one case exits 2 as soon as that is proven, and leaves the checkout alone', async (t) => {
  const wave = { 'skills/wave/SKILL.md': skillFile('wave'), ...tests('wave', 1) };
  const cwd = commit(project(demoPlugin({ ...tests('greet', 1), ...wave })));
  const first = git(cwd, 'rev-parse', 'HEAD');
  write(cwd, BROKEN);
  git(cwd, 'add', '-A');
  const state = () => [readFileSync(join(cwd, '.git/index')), readdirSync(join(cwd, '.git')), git(cwd, 'diff', 'HEAD')];
  const before = state();
  const model = await scriptedModel(t, OBEDIENT);
  const { code, card, cases, text } = await evaluate(cwd, model, ['--against', 'main', '--no-write-result']);

  assert.deepEqual([code, card.comparison.baseline, card.comparison.worse], [2, 'old', [cases.greet0.id]]);
  assert.deepEqual(
    card.comparison.skills.map(({ verdict }) => verdict),
    ['worse', 'unchanged'],
  );
  assert.deepEqual([cases.greet0.arms.with.measured, cases.greet0.arms.old.measured], [5, 5]);
  assert.equal(model.agentRequests.length, 2 * 5 + 1, 'the skill that the edit did not reach runs once for both arms');
  assert.equal(card.provenance.targets.find(({ arm }) => arm === 'old').git_revision, first);
  assert.match(text, /More trials follow only where the answer leans: likely \d+ .* at most 44 /);
  assert.deepEqual(state(), before);

  const shown = await lab(['report', '--markdown', '../out.md', '--report', '../out.html', '--junit', '../out.xml'], {
    cwd,
  });
  const opening = /Worse: the edit broke 1 case\\?\..*Broke: greet0 \\?\(0% now, 100% before, after 5 trials/s;
  for (const text of [shown.text, read(cwd, '../out.md'), read(cwd, '../out.html').replace(/<[^>]*>/g, '')])
    assert.match(text, opening);
  assert.match(read(cwd, '../out.xml'), /<failure message="Worse: 0% now, 100% before\./);
  assert.match(shown.text, /wave Unchanged.* greet0: .* FAIL 0% 100% .*Next: See why greet0 broke/);
  assert.ok(
    shown.stdout.split('\n').every((line) => line.length <= 80 || line.includes('.skill-lab')),
    shown.stdout,
  );

  // The branch moves on to the broken version, and the run still means the commit that it began with.
  commit(cwd);
  const resumed = await evaluate(cwd, model, ['--resume']);
  assert.deepEqual([resumed.code, resumed.card.comparison, model.agentRequests.length], [2, card.comparison, 11]);
});

test('an old folder that lacks the skill is asked in plain words, with the dependency of today', async (t) => {
  const needy = demoPlugin({}, { dependencies: ['base'] });
  const cwd = project({
    ...under('now/demo', {
      ...needy,
      'skills/wave/SKILL.md': skillFile('wave', { body: 'Begin the greeting.' }),
      ...tests('wave', 1),
    }),
    'now/base/.claude-plugin/plugin.json': { name: 'base' },
    ...under('archive/v1', needy),
  });
  const { code, cases } = await evaluate(cwd, await scriptedModel(t, OBEDIENT), [
    'now/demo',
    '--against',
    'archive/v1',
    '--min-delta',
    '0',
    '--max-runs',
    '1',
  ]);
  const { old } = cases.wave0.arms;
  assert.deepEqual([code, old.prompt, old.score, cases.wave0.delta], [1, 'Wave guest 0', 0, 1]);
});
