// tests/stores/v1-paid holds a project with a case of each format, the store that release 111f8e8 wrote for it in a run
// that was no rehearsal, and the keys that it gave. Never make them again: if this fails, users would pay twice.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { ROOT } from '../../scripts/harness.ts';
import { evaluate } from '../support/lab.ts';
import { scriptedModel } from '../support/model.ts';
import { project, read, write } from '../support/project.ts';

const FIXTURE = join(ROOT, 'tests/stores/v1-paid');
/** The endpoint is part of a key, so the model must answer where it did then. */
const PORT = 28641;
const endpoint = { url: `http://127.0.0.1:${PORT}` };
const FLAGS = ['--runs', '1', '--trust-plugin', '--no-write-result'];

const fixture = (...path) => JSON.parse(read(FIXTURE, ...path));
let model = null;

before(async () => {
  model = await scriptedModel({ after });
  const forward = (socket) => {
    const upstream = connect(Number(new URL(model.url).port), '127.0.0.1');
    for (const each of [socket, upstream]) each.on('error', () => {});
    socket.pipe(upstream).pipe(socket);
  };
  createServer(forward).listen(PORT, '127.0.0.1').unref();
});

for (const { flags, fingerprints, keys } of fixture('keys.json')) {
  test(`each format keeps its trial keys and fingerprints, with the flags [${flags.join(' ')}]`, async () => {
    const cwd = project(fixture('project.json'));
    const { card } = await evaluate(cwd, endpoint, [...FLAGS, '--regrade', ...flags]);
    assert.deepEqual(Object.fromEntries(card.cases.map((each) => [each.id, each.fingerprint])), fingerprints);
    assert.deepEqual(JSON.parse(read(cwd, '.skill-lab/runs', card.run_id, 'manifest.json')).slots, keys);
  });
}

test('every trial that the release paid for is reused', async () => {
  const cwd = project(fixture('project.json'));
  cpSync(join(FIXTURE, 'store'), join(cwd, '.skill-lab'), { recursive: true });
  const paid = fixture('store/runs/20261225T131947Z-evaluate-release-kit/scorecard.json');
  // Trials expire, so the run's clock is set back to the hour after they were made.
  const shiftMs = Date.parse(paid.started_at) + 3_600_000 - Date.now();
  const clock = write(join(cwd, '..'), { 'clock.cjs': `const now = Date.now; Date.now = () => now() + ${shiftMs};` });
  const { card } = await evaluate(cwd, endpoint, FLAGS, { NODE_OPTIONS: `--require=${join(clock, 'clock.cjs')}` });

  const paidTrials = ({ cases }) =>
    cases
      .filter(({ action }) => action === 'conversation' || action === 'probe')
      .flatMap(({ arms }) => Object.values(arms).flatMap(({ trials }) => trials.map(({ id }) => id)));
  assert.equal(paidTrials(paid).length, 19);
  assert.deepEqual(paidTrials(card), paidTrials(paid));
  assert.equal(model.agentRequests.length, 0);
  assert.equal(card.complete, true);
});
