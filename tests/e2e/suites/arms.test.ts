import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, steps, verdicts } from '../../support/model.ts';
import { demoPlugin, project, skillFile, write } from '../../support/project.ts';

const greeting = { id: 1, prompt: 'Greet Sam', assertions: ['Says Ahoy'] };
const greetSuite = (evals, files) => project(demoPlugin({ 'skills/greet/evals/evals.json': { evals }, ...files }));
const useGreet = { tool: 'Skill', input: { skill: 'demo:greet' } };
/** A model that uses the skill where it is listed, and a judge that looks for the skill's word. */
const honest = {
  agent: (request) => ('demo:greet' in request.skills ? steps(useGreet, 'Ahoy, Sam')(request) : 'Hello, Sam'),
  judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Ahoy') ? 'PASS' : 'FAIL')),
};
const whole = ({ body }) => JSON.stringify(body);

test('two arms of three trials are interleaved, and the gain is reported', async (t) => {
  const cwd = greetSuite([greeting]);
  const model = await scriptedModel(t, honest);
  const { code, cases } = await evaluate(cwd, model, ['-j', '1']);
  const { arms, delta } = cases[1];
  assert.deepEqual(
    [code, arms.with.score, arms.with.fired, arms.without.score, arms.without.fired, delta],
    [0, 1, 3, 0, 0, 1],
  );
  const order = model.agentRequests.filter(({ step }) => step === 0).map(({ skills }) => 'demo:greet' in skills);
  assert.equal(order.length, 6);
  for (const at of [0, 2, 4]) assert.notEqual(order[at], order[at + 1]);
  for (const { judged } of model.judgeRequests) assert.doesNotMatch(judged.evidence, /demo|Skill/);
  assert.match((await lab(['evaluate'], { cwd, model })).text, /With Without Loaded .* PASS 100% 0% 3\/3/);
});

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

test('a judge that is down for the baseline alone gives no gain', async (t) => {
  const judge = (judged) => (judged.evidence.includes('Ahoy') ? verdicts(judged) : { error: { status: 529 } });
  const model = await scriptedModel(t, { ...honest, judge });
  const { code, cases } = await evaluate(greetSuite([greeting]), model, ['--runs', '1']);
  assert.deepEqual([code, cases[1].delta, cases[1].arms.without.errors], [3, null, 1]);
});

test('assertions and expectations score alike, no checks cannot pass, and --threshold decides', async (t) => {
  const checks = ['Says Ahoy', 'Rhymes'];
  const cwd = greetSuite([
    { id: 1, prompt: 'Greet Sam', assertions: checks },
    { id: 2, prompt: 'Greet Kim', expectations: checks },
    { id: 3, prompt: 'Greet Lee' },
  ]);
  const judge = (judged) => verdicts(judged, (text) => (text === 'Rhymes' ? 'PARTIAL' : 'PASS'));
  const model = await scriptedModel(t, { judge });
  const run = (...args) => evaluate(cwd, model, ['--runs', '1', '--ablation', 'none', ...args]);
  const outcomes = ({ code, card }) => [
    code,
    ...card.cases.map(({ verdict, arms }) => `${verdict} ${arms.with.score}`),
  ];
  assert.deepEqual(outcomes(await run()), [2, 'FAIL 0.5', 'FAIL 0.5', 'null null']);
  const lenient = await run('--threshold', '0.5');
  assert.deepEqual(outcomes(lenient), [3, 'PASS 0.5', 'PASS 0.5', 'null null']);
  assert.match(lenient.cases[3].reason, /no checks, so it cannot pass/);
  assert.equal(lenient.cases[1].arms.without, undefined);
});

test('the filters choose cases, and one that matches nothing is an error', async () => {
  const cwd = greetSuite(
    [
      { ...greeting, slug: 'short', tags: ['quick'] },
      { ...greeting, slug: 'long' },
    ],
    { 'skills/wave/SKILL.md': skillFile('wave'), 'skills/wave/evals/evals.json': [{ ...greeting, slug: 'shore' }] },
  );
  const plan = (...args) => lab(['evaluate', '--dry-run', '--json', ...args], { cwd });
  const rows = [
    [[], 'short 6, long 6, shore 6'],
    [['--case', 'sho*', '--runs', '2'], 'short 4, shore 4'],
    [['--tag', 'quick', '--ablation', 'none'], 'short 3'],
    [['--skill', 'wave'], 'shore 6'],
    [['--scenario', 'long', '--scenario', 'shore', '--skill', 'greet'], 'long 6'],
  ];
  for (const [args, expected] of rows) {
    assert.equal((await plan(...args)).json.cases.map(({ name, trials }) => `${name} ${trials}`).join(', '), expected);
  }
  const { code, text } = await plan('--scenario', 'lung');
  assert.equal(code, 3);
  assert.match(text, /--scenario lung matches no case.*short, long, shore/);
});
