import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { demoPlugin, project, skillFile } from '../../support/project.ts';

const AHOY = { name: 'ahoy', type: 'regex', pattern: 'Ahoy' };
const caseFile = (name, { graders = [AHOY], runs = 1, execution, ...more } = {}) => ({
  [`evals/${name}/case.yaml`]: {
    schema_version: '1.1',
    name,
    runs,
    execution: { prompt: name, ...execution },
    graders,
    ...more,
  },
});
const ask = (question) => ({
  tool: 'AskUserQuestion',
  input: {
    questions: [
      {
        question,
        header: 'Tone',
        multiSelect: false,
        options: ['Warm', 'Cold'].map((label) => ({ label, description: label })),
      },
    ],
  },
});
const isWith = ({ skills }) => 'demo:greet' in skills;
const reportOf = async (cwd) => (await lab(['report', '--verbose'], { cwd })).text;

test('trials that were refused a declared tool count as they stand, and earn neither a PASS nor a gain', async (t) => {
  const made = { with: 0, without: 0 };
  const agent = (request) => {
    if (!isWith(request)) return made.without++ < 3 ? 'Ahoy' : 'Hello';
    if (request.step === 0) return { tool: 'WebFetch', input: { url: 'https://example.invalid/', prompt: 'Read.' } };
    return made.with++ < 2 ? 'Ahoy' : 'Hello';
  };
  const cwd = project(demoPlugin(caseFile('fetch', { runs: 6, execution: { allowed_tools: ['Skill', 'WebFetch'] } })));
  const { code, card, cases } = await evaluate(cwd, await scriptedModel(t, { agent }));
  const { verdict, delta, reason, arms } = cases.fetch;
  assert.deepEqual([code, card.complete, verdict, delta], [3, false, null, null]);
  assert.deepEqual([arms.with.score, arms.with.range, arms.without.score], [1 / 3, [1 / 3, 1], 0.5]);
  assert.notEqual(card.comparison.verdict, 'better');
  assert.match(reason, /FAIL at 33% or PASS at 100%.*--allow-tools WebFetch/);
  assert.match(await reportOf(cwd), /Something was refused in 6 trials with it, and in none without it/);
});

test('a question costs either arm the same', async (t) => {
  const agent = (request) => (isWith(request) === request.prompt.startsWith('ours') ? ask('Which tone?') : 'Ahoy');
  const cwd = project(demoPlugin({ ...caseFile('ours'), ...caseFile('theirs') }));
  const { code, card, cases } = await evaluate(cwd, await scriptedModel(t, { agent }));
  assert.deepEqual([code, card.comparison.delta, card.comparison.paired], [2, 0, 2]);
  assert.deepEqual([cases.ours.verdict, cases.ours.no_gain, cases.theirs.verdict], ['FAIL', false, 'PASS']);
  const text = await reportOf(cwd);
  assert.match(
    text,
    /ours: 1 of 1 trial asked "Which tone\?" Either it should not have asked, or the case needs `answers`/,
  );
  assert.match(text, /theirs: 1 of 1 trial without it asked/);
});

test('a hard check against asking fails its gate, and a scripted answer never hides finished work', async (t) => {
  const scripts = {
    asks: steps(ask('Which tone?')),
    offer: steps('Ahoy, it comes to $4. Would you like it in another currency?', 'Understood.'),
    interview: steps('Sure! Which currency?', '{"greeting": "Ahoy"}'),
    german: steps('Gern helfe ich dabei. Zuerst muss ich etwas wissen. Welche Währung?', 'Ahoy.'),
  };
  const never = { name: 'never-asks', type: 'tool_used', tool: 'AskUserQuestion', min: 0, max: 0, hard: true };
  const shape = { name: 'shape', type: 'json_schema', schema: { type: 'object' } };
  const cwd = project(
    demoPlugin({
      ...caseFile('asks', { skill_lab: { graders: [never] } }),
      ...caseFile('offer', { skill_lab: { answers: { currency: 'Dollars' } } }),
      ...caseFile('interview', { skill_lab: { answers: { currency: 'Dollars' }, graders: [shape] } }),
      ...caseFile('german', { skill_lab: { answers: { '*': 'Euro' } } }),
    }),
  );
  const model = await scriptedModel(t, { agent: (request) => scripts[request.prompt.split('\n')[0]](request) });
  const { card, cases } = await evaluate(cwd, model, ['--ablation', 'none']);
  assert.deepEqual(
    Object.keys(scripts).map((name) => cases[name].verdict),
    ['FAIL', 'PASS', 'PASS', 'PASS'],
  );
  const gate = card.criteria.find(({ criterion_id }) => criterion_id === 'gate:hard-checks');
  assert.deepEqual(gate.evidence, ['evals/asks: never-asks failed']);
});

test('a trial that hangs in a command is unknown and is not retried, and a later run does not hide it', async (t) => {
  let made = 0;
  const agent = () => (made++ === 0 ? { tool: 'Bash', input: { command: 'sleep 300' } } : 'Ahoy');
  const model = await scriptedModel(t, { agent });
  const cwd = project(demoPlugin(caseFile('hangs', { runs: 2 })));
  const flags = ['--ablation', 'none', '--allow-tools', 'Bash', '--timeout', '10'];
  const first = await evaluate(cwd, model, flags);
  const { verdict, arms } = first.cases.hangs;
  assert.deepEqual([first.code, verdict, arms.with.timeouts, arms.with.retries, made], [3, null, 1, 0, 2]);

  const again = (await evaluate(cwd, model, flags)).cases.hangs;
  assert.deepEqual([again.verdict, again.arms.with.timeouts, again.arms.with.retries], ['PASS', 1, 1]);
  assert.match(await reportOf(cwd), /1 of 2 trials came after 1 failed attempt, 1 of which ran out of time/);
});

test('the summary names a hook that cannot start, and one that never lets the model stop', async (t) => {
  const hook = (command) => [{ hooks: [{ type: 'command', command }] }];
  const hooks = { SessionStart: hook('no-such-program'), Stop: hook('echo More. >&2; exit 2') };
  const cwd = project(
    demoPlugin({
      'hooks/hooks.json': { hooks },
      'skills/greet/SKILL.md': skillFile('greet'),
      ...caseFile('hooked', { execution: { max_turns: 20 } }),
    }),
  );
  const { text } = await lab(['evaluate', '--ablation', 'none', '--trust-plugin'], {
    cwd,
    model: await scriptedModel(t),
  });
  assert.match(text, /a SessionStart hook could not be run \(exit 127\): .*no-such-program/);
  assert.match(text, /a Stop hook blocked the end of the turn 9 times/);
});
