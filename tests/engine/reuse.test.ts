import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROWS } from '../../lib/model/option-table.ts';
import { compareRuns } from '../../lib/score/compare-runs.ts';
import { ahoyCase, judgedBy } from '../support/cases.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { demoPlugin, skillFile, under, write } from '../support/project.ts';

const judged = () => demoPlugin(ahoyCase('a', 'Greet Ada.', judgedBy('Is warm.')));

test('each change costs only what it could have changed', async () => {
  const lab = fakeLab(judged());
  const paid = async (options) => (await lab.evaluate({ runs: 2, votes: 1, ...options })).paid;
  assert.deepEqual(await paid(), [4, 4]);
  assert.deepEqual(await paid(), [0, 0]);
  assert.deepEqual(await paid({ runs: 3 }), [2, 2]);
  write(lab.cwd, { 'evals/a/graders/tone.md': '---\ntype: llm\n---\nIs short.\n', 'README.md': 'New.' });
  assert.deepEqual(await paid(), [0, 4]);
  write(lab.cwd, { 'skills/greet/SKILL.md': skillFile('greet', { body: 'Say it twice.' }) });
  assert.deepEqual(await paid(), [2, 2]);
  lab.version = '1.0.1';
  assert.deepEqual(await paid(), [4, 4]);
  assert.deepEqual(await paid({ reuse: 'fresh' }), [4, 4]);
});

test('a dry run prints the plan that the run then announces, and pays for nothing', async () => {
  const lab = fakeLab(judged());
  await lab.evaluate();
  const dry = await lab.dryRun({ runs: 3 });
  assert.deepEqual([dry.forecast.trials, dry.forecast.reused, lab.trials.length], [4, 2, 2]);
  await lab.evaluate({ runs: 3 });
  assert.deepEqual(lab.plans.at(-1), dry);
  const { planned, arm } = lab.trials.at(-1);
  assert.ok([planned.settings, planned.arms, arm].every(Object.isFrozen));
});

test('the options that shape trials change their keys, and those that shape verdicts or limits do not', async () => {
  const lab = fakeLab({ ...under('demo', demoPlugin(ahoyCase('a', 'Greet.'))), 'wave/SKILL.md': skillFile('wave') });
  const keysWith = async (options) =>
    (await lab.evaluate({ paths: [join(lab.cwd, 'demo')], reuse: 'regrade', ...options })).run.manifest().slots.join();
  const usual = await keysWith();
  const changes = {
    ...{ model: 'opus', allowTools: ['Write'], disallowTools: ['Grep'], allowDomains: ['example.com'], env: ['A=b'] },
    ...{
      sandbox: false,
      alongside: [join(lab.cwd, 'wave')],
      mocks: 'off',
      allowRealServers: true,
    },
    ...{ judgeModel: 'opus', votes: 5, threshold: 0.1, timeoutSeconds: 9, concurrency: 1, runs: 7 },
  };
  const shapes = Object.fromEntries(ROWS.map(([name, row]) => [row.stored ?? name, row.shapes]));
  assert.notEqual(await keysWith({ isolateConfig: true }), usual);
  for (const [name, value] of Object.entries(changes))
    assert.equal((await keysWith({ [name]: value })) !== usual, shapes[name] === 'trials', name);
});

const twoPlugins = (second) => ({
  ...under('one', demoPlugin(ahoyCase('smoke', 'Greet Ada.'), { name: 'one' })),
  ...under('two', demoPlugin(ahoyCase('smoke', second), { name: 'two' })),
});

test('a case keeps its trials, its history and its place in compare, whatever else is loaded', async () => {
  const lab = fakeLab(twoPlugins('Greet Bo.'));
  const alone = await lab.evaluate({ paths: [join(lab.cwd, 'one')] });
  await lab.evaluate({ paths: [join(lab.cwd, 'two')] });
  const { card, paid } = await lab.evaluate();
  assert.deepEqual(
    [paid, card.cases.map(({ id }) => id)],
    [
      [0, 0],
      ['one:evals/smoke', 'two:evals/smoke'],
    ],
  );
  assert.equal(card.cases[0].previous.run_id, alone.card.run_id);
  const { comparison, only_in_old, only_in_new } = compareRuns(alone.card, card, null);
  assert.deepEqual([comparison.verdict, only_in_old, only_in_new], ['unchanged', [], ['two:evals/smoke']]);
});

test('two cases with one key never share a trial', async () => {
  const lab = fakeLab(twoPlugins('Greet Ada.'));
  await lab.evaluate({ paths: [join(lab.cwd, 'one')] });
  for (const paidFor of [2, 0]) {
    const { card, paid } = await lab.evaluate();
    const baselines = new Set(card.cases.map(({ arms }) => arms.without.trials[0].id));
    assert.deepEqual([paid[0], baselines.size], [paidFor, 2]);
  }
});

test('an old version that the edit did not reach shares its trials', async () => {
  const files = demoPlugin({ ...ahoyCase('a', 'Greet.'), 'skills/wave/SKILL.md': skillFile('wave') });
  const lab = fakeLab({
    ...under('new', files),
    ...under('old', { ...files, 'skills/wave/SKILL.md': skillFile('wave', { body: 'Older.' }) }),
  });
  const { card, paid } = await lab.evaluate({ paths: [join(lab.cwd, 'new')], against: join(lab.cwd, 'old'), runs: 2 });
  assert.deepEqual([paid[0], card.comparison.verdict], [2, 'unchanged']);
});
