import assert from 'node:assert/strict';
import { test } from 'node:test';
import { optionValues } from '../../lib/target/user-config.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { evalCase, regex } from '../support/plugin-eval.ts';
import { allText, demoPlugin, rubric } from '../support/project.ts';

const ONCE = { runs: 1, ablation: 'none' };
const option = (type, more) => ({ type, title: 'A title', description: 'What it is.', ...more });
const userConfig = {
  region: option('string', { required: true, options: ['eu', 'us'] }),
  login: option('string', { sensitive: true }),
  retries: option('number', { min: 1, max: 5 }),
  loud: option('boolean', { required: true, default: false }),
  teams: option('string', { multiple: true }),
  notes: option('directory'),
};
const configurable = () => fakeLab(demoPlugin({ 'evals/a/test.md': rubric('Greet me.') }, { userConfig }));

test("the flag wins over a case's effort, and a change of effort is the stated reason to pay again", async () => {
  const lab = fakeLab(
    demoPlugin({
      ...evalCase('a', { yaml: { skill_lab: { effort: 'low' } }, graders: { g: regex('Ahoy') } }),
      'evals/b/test.md': rubric('Greet me.', undefined, '---\neffort: max\n---\n'),
      'evals/c/test.md': rubric('Greet us.'),
    }),
  );
  const efforts = ({ cases }) => Object.fromEntries(cases.map(({ name, effort }) => [name, effort]));
  await lab.evaluate(ONCE);
  assert.deepEqual(efforts(lab.plans[0]), { a: 'low', b: 'max', c: undefined });

  const { paid, card } = await lab.evaluate({ ...ONCE, effort: 'max' });
  assert.equal(paid[0], 2);
  assert.deepEqual(Object.fromEntries(card.cases.map(({ name, arms }) => [name, arms.with.rerun_reason])), {
    a: 'the effort changed from low to max',
    b: null,
    c: 'the effort changed from the default to max',
  });
});

test("an effort that the host lacks is refused as a flag, and skips a case as the case's own", async () => {
  const lab = fakeLab(demoPlugin({ 'evals/a/test.md': rubric('Greet me.', undefined, '---\neffort: hard\n---\n') }));
  const onClaude = { hostFor: () => ({ ...lab.context().hostFor(), efforts: ['low', 'high'] }) };
  await assert.rejects(lab.evaluate({ effort: 'hihg' }, undefined, onClaude), /no effort "hihg"/);
  const { card, paid, code } = await lab.evaluate({}, undefined, onClaude);
  assert.deepEqual([code, paid], [3, [0, 0]]);
  assert.match(card.cases[0].reason, /no effort "hard".*low, high/);
});

test('a required option that is unset stops the cases for free, and names the flag', async () => {
  const { card, paid, code } = await configurable().evaluate();
  assert.deepEqual([code, paid], [3, [0, 0]]);
  assert.equal(card.cases[0].reason, 'demo requires a value for region. Pass --plugin-option region=VALUE.');
});

test('an unknown name or a wrong value is refused, and the value is not repeated', async () => {
  const lab = configurable();
  for (const [entry, expected] of [
    ['regoin=eu', /"regoin".*Did you mean region\?/],
    ['colour=red', /Choose from: region, login, retries/],
    ['region=mars', /takes one of: eu, us/],
    ['retries=many', /takes a number\./],
    ['retries=9', /at most 5/],
    ['loud=yes', /true or false/],
    ['login', /has no value.*CLAUDE_PLUGIN_OPTION_LOGIN/],
    ['login=', /has no value/],
  ]) {
    const { problems } = await lab.dryRun({ pluginOptions: [entry] }).catch((error) => error);
    const said = problems.map(({ message, fix }) => `${message} ${fix}`).join();
    assert.match(said, expected);
    assert.doesNotMatch(said, /mars|many|yes/);
  }
});

test('options reach the host with their types, a sensitive one is not stored, and a change spares the baseline', async () => {
  const lab = configurable();
  lab.trial = ({ isolation }) => `Ahoy. ${isolation.pluginOptions.join(' ')}`;
  const given = ['region=eu', 'login=open sesame', 'retries=2', 'loud=true', 'teams=a=1', 'teams=b', 'notes=docs'];
  const both = { runs: 1, ablation: 'with-without' };
  const { card, run } = await lab.evaluate({ ...both, pluginOptions: given });
  const { arm, isolation } = lab.trials.find((each) => each.arm.plugin);
  assert.deepEqual(optionValues(arm.plugin, isolation.pluginOptions), {
    region: 'eu',
    login: 'open sesame',
    retries: 2,
    loud: true,
    teams: ['a=1', 'b'],
    notes: `${lab.cwd}/docs`,
  });
  assert.doesNotMatch(allText(`${lab.cwd}/.skill-lab`) + JSON.stringify([card, lab.plans]), /sesame/);
  assert.deepEqual(run.manifest().options.pluginOptions.slice(0, 2), ['region=eu', 'login']);

  const reordered = await lab.evaluate({ ...both, pluginOptions: [...given.slice(1), given[0]] });
  assert.equal(reordered.paid[0], 0);
  const changed = await lab.evaluate({ ...both, pluginOptions: [...given, 'region=us'] });
  assert.deepEqual([changed.paid[0], changed.card.cases[0].arms.with.rerun_reason], [1, 'a plugin option changed']);
});

test('a hook that is called directly gets the options, and needs none', async () => {
  const files = {
    'hooks/say.sh': '#!/bin/sh\necho "Teams: $CLAUDE_PLUGIN_OPTION_TEAMS."',
    'evals/h/hook-test.md':
      '---\nkind: hook\nhook: hooks/say.sh\n---\n## Stdin\n{}\n\n## Assertions\n- stdout contains: Teams: a,b.\n',
  };
  const { card } = await fakeLab(demoPlugin(files, { userConfig })).evaluate({ pluginOptions: ['teams=a', 'teams=b'] });
  assert.equal(card.cases[0].verdict, 'PASS');
});
