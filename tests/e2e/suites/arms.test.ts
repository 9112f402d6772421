import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { greeting, greetSuite, honest } from '../../support/greeting.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { project, skillFile, write } from '../../support/project.ts';

const whole = ({ body }) => JSON.stringify(body);

test("a hidden skill's body reaches the model with it and never without, and the baseline hears of no command", async (t) => {
  const names = ['doubter', 'dreamer', 'panel'];
  const skill = (name) => ({
    [`skills/${name}/SKILL.md`]: skillFile(name, { body: `BODY-${name}`, extra: 'disable-model-invocation: true' }),
    [`skills/${name}/evals/evals.json`]: ['boats', 'cafe'].map((slug) => ({
      slug,
      prompt: `Should I open ${slug} ${names.indexOf(name)}?`,
      expected_output: 'ANSWER-KEY',
      trap: 'ANSWER-KEY',
      assertions: [{ text: 'ANSWER-KEY holds', type: 'structural' }],
    })),
  });
  const entries = names.map(
    (name, n) => `  ${name}:\n    path: skills/${name}\n    baseline_prompt: View ${n}, please.\n`,
  );
  const cwd = project({
    '.claude-plugin/plugin.json': { name: 'council' },
    'evals/config.yaml': `model: claude-sonnet-4-6\ngrading_model: claude-haiku-4-5\nskills:\n${entries.join('')}`,
    ...Object.assign({}, ...names.map(skill)),
  });
  const model = await scriptedModel(t);
  const args = ['--scenario', 'boats', '--runs', '1'];
  const { card } = await evaluate(cwd, model, args);
  assert.deepEqual(
    card.cases.map(({ arms }) => [arms.with.fired, arms.without.fired]),
    Array(3).fill([1, 0]),
  );
  names.forEach((name, n) => {
    const mine = model.agentRequests.filter(({ text }) => text.includes(`Should I open boats ${n}?`));
    const [baseline, aided] = [true, false].map((is) => mine.find(({ text }) => text.includes('please.\n\n') === is));
    assert.equal(mine.length, 2);
    assert.match(aided.text, new RegExp(`BODY-${name}`));
    assert.equal(baseline.prompt, `View ${n}, please.\n\nShould I open boats ${n}?`);
    assert.doesNotMatch(whole(baseline), /BODY-|council/);
  });
  for (const request of model.agentRequests) assert.doesNotMatch(whole(request), /ANSWER-KEY/);
  assert.match((await lab(['evaluate', ...args], { cwd, model })).text, /With Without .*doubter.*dreamer.*panel/);
  assert.match(`${model.agentRequests[0].body.model} ${model.judgeRequests[0].body.model}`, /sonnet-4-6.* .*haiku-4-5/);
});

test('a skill of the same name in the home, a parent folder or the cloned repository stays out of both arms', async (t) => {
  const stray = skillFile('greet', { description: 'STRAY description.', body: 'STRAY body.' });
  const copy = { '.claude/skills/greet/SKILL.md': stray };
  const cwd = greetSuite([{ ...greeting, fixture: 'repo clone' }], copy);
  const base = write(dirname(cwd), { ...copy, 'home/.claude/skills/greet/SKILL.md': stray, 'tmp/keep': '' });
  const model = await scriptedModel(t, { agent: steps({ tool: 'Skill', input: { skill: 'greet' } }, 'Hello') });
  const { cases } = await evaluate(cwd, model, ['--runs', '1'], { TMPDIR: `${base}/tmp` });
  assert.deepEqual([cases[1].arms.with.fired, cases[1].arms.without.fired, cases[1].arms.without.measured], [1, 0, 1]);
  for (const request of model.agentRequests) assert.doesNotMatch(whole(request), /STRAY/);
});

test('a denied Skill call is selected but not loaded, and gives no comparison', async (t) => {
  const hooks = { PreToolUse: [{ matcher: 'Skill', hooks: [{ type: 'command', command: 'echo no >&2; exit 2' }] }] };
  const cwd = greetSuite([greeting], { 'hooks/hooks.json': { hooks } });
  const { code, cases } = await evaluate(cwd, await scriptedModel(t, honest), ['--runs', '1', '--trust-plugin']);
  assert.deepEqual([code, cases[1].verdict, cases[1].delta, cases[1].arms.with.score], [3, null, null, null]);
  assert.match(cases[1].reason, /selected but not loaded/);
});
