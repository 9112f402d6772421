import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { calibrate } from '../../lib/commands/calibrate/calibrate.ts';
import { trendOf } from '../../lib/runs/history.ts';
import { compareRuns } from '../../lib/score/compare-runs.ts';
import { runSearch } from '../../lib/search/run.ts';
import { TUNE } from '../../lib/search/tune/tune.ts';
import { prune } from '../../lib/store/prune.ts';
import { ahoyCase, judgedBy } from '../support/cases.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { verdicts } from '../support/model.ts';
import { demoPlugin, read, write } from '../support/project.ts';

const greeter = (manifest) => demoPlugin(ahoyCase('a', 'Greet.', judgedBy('Is warm.')), manifest);

test('resuming a complete run restores its missing report and checks, and pays for nothing', async () => {
  const lab = fakeLab(greeter());
  const { run, card } = await lab.evaluate();
  const outputs = ['report.html', 'evaluations'].map((name) => run.path(name));
  for (const path of outputs) rmSync(path, { recursive: true });
  const resumed = await lab.evaluate({}, run);
  assert.deepEqual(
    [outputs.map(existsSync), resumed.paid, resumed.card.duration_ms],
    [[true, true], [0, 0], card.duration_ms],
  );
});

test('a fall is shown only from a comparable result, and otherwise the reason is given', async () => {
  const lab = fakeLab(greeter());
  await lab.evaluate({ model: 'sonnet' });
  lab.trial = () => 'Hello.';
  const [other] = (await lab.evaluate({ model: 'haiku' })).card.cases;
  assert.deepEqual([other.previous, other.previous_unlike], [null, 'the model differs: fake-sonnet, then fake-haiku']);
  const [same] = (await lab.evaluate({ model: 'haiku' })).card.cases;
  assert.deepEqual([same.previous.verdict, same.previous_unlike], ['FAIL', undefined]);
});

test("compare warns across a change in the judge's evidence", async () => {
  const { card } = await fakeLab(greeter()).evaluate();
  const released = { ...card, provenance: { ...card.provenance, judge_version: undefined } };
  assert.match(compareRuns(released, card, null).warnings[0].message, /judge was shown other evidence/);
  assert.deepEqual(compareRuns(card, card, null).warnings, []);
});

test('the flags that repeat a run are all that shape its trials and verdicts', async () => {
  const options = { scaffold: false, mocks: 'off', votes: 1, evalDir: 'evals', allowRealServers: true, concurrency: 2 };
  const { card } = await fakeLab(greeter()).evaluate(options);
  assert.equal(card.flags.join(' '), '--votes 1 --eval-dir evals --no-scaffold --mocks off --allow-real-servers');
});

test('a plugin with "tune" in its name has a trend', async () => {
  const lab = fakeLab(greeter({ name: 'fine-tune-helper' }));
  await lab.evaluate();
  const { card, run } = await lab.evaluate();
  assert.equal(trendOf(card, run).length, 2);
});

test('a comparison saved in a plugin with hooks is no edit of it', async () => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  const lab = fakeLab({ ...greeter(), 'hooks/hooks.json': { hooks } });
  const { card } = await lab.evaluate();
  write(lab.cwd, { 'cmp.json': compareRuns(card, card, null), 'card.json': card, 'plan.json': await lab.dryRun() });
  assert.equal((await lab.evaluate()).paid[0], 0);
  write(lab.cwd, { 'data.json': { mine: true } });
  assert.equal((await lab.evaluate()).paid[0], 1);
});

test('calibrate has a second judge grade the stored trials, and makes none', async () => {
  const lab = fakeLab(greeter());
  const { run } = await lab.evaluate({ runs: 2, votes: 1 });
  lab.judge = (judged, { model }) => verdicts(judged, () => (model === 'fake-opus' ? 'FAIL' : 'PASS'));
  const found = await calibrate(run, { judgeModel: 'opus' }, lab.context(), () => {});
  assert.deepEqual(
    found.agreement.map(({ arm, verdicts: count, first_kinder }) => [arm, count, first_kinder]),
    [
      ['with', 2, 2],
      ['without', 2, 2],
    ],
  );
  assert.deepEqual([found.complete, lab.trials.length], [true, 4]);
});

test('a prune spares every trial of a search, though its candidates are in no scorecard', async () => {
  const probes = (count, should_trigger) =>
    Array.from({ length: count }, (_, n) => ({ query: `${should_trigger ? 'Hail' : 'Other'} ${n}`, should_trigger }));
  const lab = fakeLab(
    demoPlugin({ 'skills/greet/evals/trigger-evals.json': [...probes(14, true), ...probes(2, false)] }),
    {
      trial: ({ arm }) => ({
        skill: arm.prompt.startsWith('Hail') && arm.plugin.skills[0].description.includes('hail') ? 'greet' : undefined,
      }),
    },
  );
  const file = join(lab.cwd, 'skills/greet/SKILL.md');
  const settings = { file, rounds: 1, maxChars: 600, candidates: ['Use to hail someone.'], proposerModel: 'sonnet' };
  const search = (more) =>
    runSearch(TUNE, { settings, options: lab.options({ runs: 1 }), apply: false, ...more }, lab.context(), () => {});
  const { run_id, description } = await search();
  const paid = lab.trials.length;
  assert.deepEqual([description, paid], ['Use to hail someone.', 2 * 9 + 4 * 7]);

  const { store } = lab.context();
  const resume = store.findRun(run_id);
  prune(store, { olderThanMs: 86_400_000 });
  // The first release kept no list of a run's trials.
  rmSync(resume.path('trials.txt'));
  prune(store, { olderThanMs: 86_400_000 });
  assert.deepEqual([(await search({ resume, apply: true })).applied, lab.trials.length], [true, paid]);
  assert.match(read(file), /Use to hail someone/);
});
