import assert from 'node:assert/strict';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Store } from '../../../lib/store/store.ts';
import { ahoyCase, counted, judgedBy } from '../../support/cases.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project, rubric, skillFile, write } from '../../support/project.ts';

function usingSkills({ prompt, skills, step }) {
  const skill = `demo:${prompt.split(' ')[0]}`;
  return skill in skills && step === 0 ? { tool: 'Skill', input: { skill } } : 'Ahoy there.';
}

test('only what an edit could have reached is paid for again', async (t) => {
  const model = script({ agent: usingSkills });
  const cwd = project(
    demoPlugin({
      'skills/wave/SKILL.md': skillFile('wave'),
      ...ahoyCase('greet', 'greet Ann', judgedBy('It is friendly.')),
      ...ahoyCase('wave', 'wave at Bo'),
    }),
  );
  const { pool } = new Store(join(cwd, '.skill-lab'));
  const run = (...args) => counted(model, () => evaluate(cwd, model, args));
  const forecast = async (...args) =>
    (await lab(['evaluate', '--dry-run', '--json', ...args], { cwd, model })).json.forecast;
  const first = await run();
  assert.deepEqual(first.requests, [6, 2]);

  await t.test('nothing, when nothing changed, even in a checkout at another path', async () => {
    const { trials, reused, judge_calls, cost_usd } = await forecast();
    assert.deepEqual([trials, reused, judge_calls, cost_usd], [0, 4, 0, 0]);
    const moved = project();
    cpSync(cwd, moved, { recursive: true });
    const again = await counted(model, () => evaluate(moved, model));
    assert.deepEqual([again.requests, again.card.totals.reused, again.card.cost_usd], [[0, 0], 4, 0]);
    assert.match(again.text, /0 trials to run, 4 reused/);
  });

  await t.test('the judge alone after a grader is edited, and --regrade makes no trial', async () => {
    write(cwd, ahoyCase('greet', 'greet Ann', judgedBy('It is warm.')));
    assert.equal((await forecast()).judge_calls, 2);
    const { requests, cases, code } = await run('--regrade', '--runs', '2');
    assert.deepEqual([requests, cases.greet.arms.with.measured, code], [[0, 2], 1, 3]);
  });

  await t.test("one case's one arm after a skill's body is edited, at the cost that was forecast", async () => {
    write(cwd, { 'skills/greet/SKILL.md': skillFile('greet', { body: 'Say "Ahoy", and mean it.' }) });
    const expected = await forecast();
    assert.deepEqual(expected.rerun_reasons, [
      {
        reason: 'skills/greet/SKILL.md changed',
        reason_tag: { kind: 'file-changed', path: 'skills/greet/SKILL.md' },
        trials: 1,
      },
    ]);
    const { requests, card, cases, text } = await run();
    assert.deepEqual([requests, card.totals.reused], [[2, 1], 3]);
    assert.equal(cases.greet.arms.with.rerun_reason, 'skills/greet/SKILL.md changed');
    assert.match(text, /1 trial to run again: skills\/greet\/SKILL.md changed/);
    assert.match(expected.basis, /earlier trials/);
    assert.ok(Math.abs(expected.cost_usd / card.cost_usd - 1) < 0.05);
  });

  await t.test('a damaged entry is named and run again, once', async () => {
    const { arms } = first.cases.wave;
    writeFileSync(pool.objectPath(pool.getTrial(arms.with.trials[0].id).stream), 'torn');
    writeFileSync(pool.trialPath(arms.without.trials[0].id), '{');
    const { requests, card, cases } = await run();
    assert.deepEqual([requests, card.overall_score], [[3, 0], 1]);
    assert.deepEqual(
      card.warnings.map(({ code }) => code),
      ['STORE_DAMAGED', 'STORE_DAMAGED'],
    );
    assert.equal(cases.wave.arms.without.rerun_reason, 'a stored file is damaged');
    const after = await run();
    assert.deepEqual([after.requests, after.card.warnings], [[0, 0], []]);
  });

  await t.test('more runs cost the difference, and --fresh costs all', async () => {
    assert.deepEqual([(await forecast('--runs', '3')).trials, (await forecast('--fresh')).trials], [8, 4]);
    assert.deepEqual((await run('--fresh', '--case', 'wave', '--ablation', 'none')).requests, [2, 0]);
  });

  await t.test('a prune keeps all that the remaining run needs, and nothing else', async () => {
    const { card } = await run();
    const prune = async (...args) => (await lab(['runs', '--prune', '--json', ...args], { cwd })).json;
    assert.deepEqual((await prune('--older-than', '30d')).removed, []);
    const planned = await prune('--max-size', '1kB', '--dry-run');
    assert.deepEqual(await prune('--max-size', '1kB'), planned);
    assert.deepEqual(planned.kept, [card.run_id]);
    assert.equal(existsSync(pool.trialPath(first.cases.greet.arms.with.trials[0].id)), false);
    const again = await run();
    assert.deepEqual([again.requests, again.card.warnings], [[0, 0], []]);
    assert.equal((await prune('--older-than', '0s')).remaining_bytes, 0);
    assert.equal((await lab(['runs', '--prune', '--older-than', '30'], { cwd })).code, 3);
  });
});

test('each other cause for running again is named', async () => {
  const model = script();
  const files = demoPlugin({
    'evals/t/test.md': rubric('Say hello'),
    'evals/t/fixtures/notes.txt': 'one',
    // A hook may have listed the plugin's files.
    'hooks/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } },
  });
  const cwd = project(files);
  const reports = ['--json', 'card.json', '--report', 'page.html', '--junit', 'junit.xml', '--markdown', 'summary.md'];
  await lab(['evaluate', '--trust-plugin', ...reports], { cwd, model });
  const store = new Store(join(cwd, '.skill-lab'));
  const { id, ...record } = store.pool.getTrial(store.runs()[0].scorecard().cases[0].arms.with.trials[0].id);
  const reasonAfter = async (edit, ...args) => {
    const copy = project();
    cpSync(cwd, copy, { recursive: true });
    if (typeof edit === 'function') edit(new Store(join(copy, '.skill-lab')).pool);
    else write(copy, edit);
    const { forecast } = (await lab(['evaluate', '--dry-run', '--json', ...args], { cwd: copy, model })).json;
    return forecast.rerun_reasons[0]?.reason ?? `${forecast.reused} reused, ${forecast.to_check} to check`;
  };
  const storedAs = (changes) => (pool) => {
    writeFileSync(pool.trialPath(id), '');
    pool.getTrial(id);
    pool.discardDamagedTrials();
    pool.putTrial(id.split('/')[0], { ...record, ...changes });
  };

  assert.equal(await reasonAfter({ 'eval.log': 'Plan: 1 case, 1 trial, 1 judge call.\n' }), '1 reused, 0 to check');
  assert.match(await reasonAfter({ 'notes.log': 'Buy milk.\n' }), /^notes.log changed/);
  assert.equal(await reasonAfter({ 'evals/t/test.md': rubric('Say goodbye') }), 'the prompt changed');
  assert.match(await reasonAfter({ 'evals/t/fixtures/notes.txt': 'two' }), /^the fixture \S*notes.txt changed$/);
  assert.match(await reasonAfter({}, '--model', 'opus'), /^the model changed from claude-haiku\S+ to claude-opus/);
  assert.match(await reasonAfter(storedAs({ duration_ms: 9000 }), '--timeout', '5'), /longer than today's 5 s/);
  assert.match(await reasonAfter(storedAs({ escapes: ['Write wrote /x'] })), /outside its workspace/);
  assert.match(await reasonAfter(storedAs({ started_at: '2020-01-01T00:00:00Z' })), /over 30 days old/);
});
