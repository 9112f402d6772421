import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Store } from '../../lib/store/store.ts';
import { ahoyCase } from '../support/cases.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { demoPlugin, skillFile, write } from '../support/project.ts';

const versionsOf = ({ card }) => card.cases.map(({ claude_version }) => claude_version);

test('--reuse-across-updates keeps whole cases of an earlier patch release', async () => {
  const lab = fakeLab(demoPlugin({ ...ahoyCase('a', 'Greet.'), ...ahoyCase('b', 'Wave.') }));
  const flag = { reuseAcrossUpdates: true };
  await lab.evaluate();
  lab.version = '1.1.0';
  assert.equal((await lab.dryRun(flag)).forecast.reused, 0);
  lab.version = '1.0.10';
  assert.equal((await lab.dryRun({ ...flag, model: 'opus' })).forecast.reused, 0);
  assert.deepEqual((await lab.dryRun()).forecast.across_updates, { trials: 4, saving_usd: 0.04 });
  const { forecast } = await lab.dryRun({ runs: 2 });
  const reason_tag = { kind: 'key-changed', part: 'version', name: 'Claude Code', from: '1.0.0', to: '1.0.10' };
  const reasons = [{ reason: 'Claude Code changed from 1.0.0 to 1.0.10', reason_tag, trials: 4 }];
  assert.deepEqual([forecast.trials, forecast.rerun_reasons, forecast.across_updates], [8, reasons, undefined]);

  write(lab.cwd, { 'README.md': 'Two.', ...ahoyCase('b', 'Wave twice.') });
  const kept = await lab.evaluate(flag);
  assert.deepEqual([kept.paid[0], versionsOf(kept)], [2, ['1.0.0', undefined]]);
  assert.equal(kept.card.cases[1].arms.with.rerun_reason, 'the prompt changed');
  // The baseline of the first case still stands, but on the other version.
  write(lab.cwd, { 'skills/greet/SKILL.md': skillFile('greet', { body: 'Wave too.' }) });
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
