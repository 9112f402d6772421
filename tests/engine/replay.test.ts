import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Store } from '../../lib/store/store.ts';
import { ahoyCase } from '../support/cases.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { demoPlugin, read, under, write } from '../support/project.ts';

const FILES = demoPlugin({
  ...ahoyCase('a', 'Greet.'),
  'README.md': 'One.',
  'terms.md': 'One.',
  'hooks/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } },
});

/** Its hook shows the model terms.md. */
function hookedLab(files = FILES) {
  const act = ({ target }) => ({ skill: 'greet', say: 'Ahoy.', shown: target && read(target.root, 'terms.md') });
  const lab = fakeLab(files, { trial: act, replays: 0 });
  lab.replay = (request) => ++lab.replays && act(request);
  return lab;
}

const counts = ({ forecast: { trials, reused, to_check } }) => ({ trials, reused, to_check });
const once = { ablation: 'none' };

test('a replay settles what a hook leaves in doubt, once, and a dry run starts none', async () => {
  const lab = hookedLab();
  await lab.evaluate();
  write(lab.cwd, { 'README.md': 'Two.' });
  const dry = await lab.dryRun();
  assert.deepEqual(
    [counts(dry), dry.forecast.rerun_reasons, lab.replays],
    [{ trials: 1, reused: 1, to_check: 1 }, [], 0],
  );
  assert.deepEqual([dry.forecast.least_cost_usd, dry.forecast.cost_usd], [0, 0.01]);
  assert.deepEqual([(await lab.evaluate()).paid[0], lab.replays, lab.plans.at(-1)], [0, 2, dry]);
  assert.deepEqual(counts(await lab.dryRun()), { trials: 0, reused: 2, to_check: 0 });

  write(lab.cwd, { 'terms.md': 'Two.' });
  const { paid, card } = await lab.evaluate();
  const reason = 'README.md and 1 other file changed, and a replay went differently';
  assert.deepEqual([paid[0], card.cases[0].arms.with.rerun_reason], [1, reason]);
});

test('one trial that met an edit costs its whole arm, though it is beyond the number asked for', async () => {
  const lab = hookedLab();
  // Only the third trial runs a command that reads the file.
  lab.trial = () => ({ say: lab.trials.length === 3 ? 'Ahoy, I looked.' : 'Ahoy.' });
  lab.replay = ({ target }, stream) =>
    stream.join().includes('I looked') ? { say: 'Ahoy, I looked.', shown: read(target.root, 'terms.md') } : 'Ahoy.';
  await lab.evaluate({ ...once, runs: 3, concurrency: 1 });
  write(lab.cwd, { 'README.md': 'Two.' });
  assert.equal((await lab.evaluate({ ...once, runs: 2 })).paid[0], 0);
  write(lab.cwd, { 'terms.md': 'Two.' });
  assert.equal((await lab.evaluate({ ...once, runs: 2 })).paid[0], 2);
});

test('two replays that agree prove nothing unless they follow the recording', async () => {
  const lab = hookedLab();
  await lab.evaluate(once);
  write(lab.cwd, { 'README.md': 'Two.' });
  lab.replay = () => ({ skill: 'greet', say: 'Ahoy.', write: { 'error.log': 'No such command.' } });
  assert.equal((await lab.evaluate(once)).paid[0], 1);
});

test('an edit costs a trial that had no sandbox or has nothing to replay by, and so does a new lockfile', async () => {
  const lab = hookedLab();
  const check = async (options, edit) => {
    await lab.evaluate({ ...once, ...options });
    write(lab.cwd, edit);
    const { forecast } = await lab.dryRun({ ...once, ...options });
    assert.deepEqual([forecast.trials, forecast.to_check], [1, 0]);
    assert.equal(
      forecast.rerun_reasons[0].reason,
      `${Object.keys(edit)} changed, and no replay can show that it went unread`,
    );
  };
  await check({ sandbox: false }, { 'README.md': 'Two.' });
  await check({}, { 'package-lock.json': '{}' });
  lab.replay = undefined;
  await check({ model: 'opus' }, { 'README.md': 'Three.' });
});

test('an old version shares the trials that a replay clears, and is never said to run again', async () => {
  for (const [file, paid, verdict] of [
    ['README.md', 1, 'unchanged'],
    ['terms.md', 2, 'inconclusive'],
  ]) {
    const lab = hookedLab({ ...under('new', FILES), ...under('old', { ...FILES, [file]: 'Older.' }) });
    const result = await lab.evaluate({ paths: [join(lab.cwd, 'new')], against: join(lab.cwd, 'old') });
    assert.deepEqual(counts(lab.plans[0]), { trials: 2, reused: 0, to_check: 1 });
    const { comparison, cases } = result.card;
    assert.deepEqual([result.paid[0], comparison.verdict, cases[0].arms.old.rerun_reason], [paid, verdict, null]);
  }
});

const versionsOf = ({ card }) => card.cases.map(({ claude_version }) => claude_version);

test('--reuse-across-updates keeps whole cases of an earlier patch release', async () => {
  const lab = hookedLab({ ...FILES, ...ahoyCase('b', 'Wave.') });
  const flag = { reuseAcrossUpdates: true };
  await lab.evaluate();
  lab.version = '1.1.0';
  assert.equal((await lab.dryRun(flag)).forecast.reused, 0);
  lab.version = '1.0.10';
  assert.equal((await lab.dryRun({ ...flag, model: 'opus' })).forecast.reused, 0);
  assert.deepEqual((await lab.dryRun()).forecast.across_updates, { trials: 4, saving_usd: 0.04 });
  const { forecast } = await lab.dryRun({ runs: 2 });
  const reasons = [{ reason: 'Claude Code changed from 1.0.0 to 1.0.10', trials: 4 }];
  assert.deepEqual([forecast.trials, forecast.rerun_reasons, forecast.across_updates], [8, reasons, undefined]);

  write(lab.cwd, { 'README.md': 'Two.', ...ahoyCase('b', 'Wave twice.') });
  const kept = await lab.evaluate(flag);
  assert.deepEqual([kept.paid[0], versionsOf(kept)], [2, ['1.0.0', undefined]]);
  assert.equal(kept.card.cases[1].arms.with.rerun_reason, 'the prompt changed');
  // The baseline of the first case still stands, but on the other version.
  write(lab.cwd, { 'terms.md': 'Two.' });
  const moved = await lab.evaluate(flag);
  assert.deepEqual([moved.paid[0], versionsOf(moved)], [3, [undefined, undefined]]);
});

test('--resume keeps the finished cases and the model through two updates', async () => {
  const lab = fakeLab(demoPlugin({ ...ahoyCase('a', 'A.'), ...ahoyCase('b', 'B.'), ...ahoyCase('c', 'C.') }));
  const stopAfter = (count) => {
    const last = lab.trials.length + count;
    const limit = { kind: 'usage-limit', message: 'Limit.', from_api: true, request_id: null };
    lab.trial = () => (lab.trials.length > last ? { failure: limit } : 'Ahoy.');
  };
  const resume = () => lab.evaluate({ concurrency: 1 }, new Store(join(lab.cwd, '.skill-lab')).runs()[0]);
  stopAfter(3);
  await lab.evaluate({ concurrency: 1 });
  Object.assign(lab, { version: '1.0.1', modelId: 'fake-newer' });
  stopAfter(2);
  await resume();
  lab.version = '2.0.0';
  stopAfter(Infinity);
  const last = await resume();
  assert.deepEqual([last.paid[0], last.card.complete, versionsOf(last)], [2, true, ['1.0.0', '1.0.1', undefined]]);
  assert.ok(lab.trials.every(({ model }) => model === lab.trials[0].model));
});
