import assert from 'node:assert/strict';
import { mkdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { listFolder } from '../../../lib/system/files.ts';
import { isAlive } from '../../../lib/system/orphans.ts';
import { removeAbandoned } from '../../../lib/workspace/scratch.ts';
import { killAndResume } from '../../../scripts/bench/kills.ts';
import { referenceModel } from '../../../scripts/bench/reference.ts';
import { SKILL_LAB } from '../../../scripts/harness.ts';
import { ahoyCase, counted, judgedBy } from '../../support/cases.ts';
import { evaluate, lab, start, until } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { leavingDaemon } from '../../support/platform.ts';
import { demoPlugin, project, read, rubric, temporaryFolder, write } from '../../support/project.ts';

const ONE_ARM = ['--ablation', 'none'];
const suite = (count, more) =>
  project(
    demoPlugin(Object.assign({}, ...Array.from({ length: count }, (_, n) => ahoyCase(`t${n}`, `Task ${n}`, more)))),
  );
const resumeFlags = ({ text }) => /skill-lab evaluate (--resume \S+(?: --\S+ \S+)*)/.exec(text)[1].split(' ');

test('a run killed outright is finished without repeating a trial, and its cost is not passed off as known', async (t) => {
  const model = await referenceModel();
  t.after(() => model.close());
  const moment = (stored) => until(() => stored() >= 1, 120_000);
  const { card, storedAtKill } = await killAndResume(
    temporaryFolder(),
    model.url,
    ['-j', '1', '--runs', '1', ...ONE_ARM],
    moment,
  );
  assert.ok(storedAtKill >= 1);
  assert.deepEqual([card.overall_score, card.totals.trials, card.cost_usd], [1, 3, null]);
});

test('a live run is shown, and can be neither resumed nor pruned; once killed, it leaves no process', async (t) => {
  const pidFile = join(write(temporaryFolder(), { pid: '' }), 'pid');
  const command = `${leavingDaemon(pidFile)}; sleep 300`;
  const model = await scriptedModel(t, { agent: () => ({ tool: 'Bash', input: { command } }) });
  const cwd = project(demoPlugin({ 'evals/t/test.md': rubric('Wait') }));
  const { child, ended } = start(SKILL_LAB, ['evaluate', '--no-sandbox'], { cwd, model });
  t.after(() => child.kill('SIGKILL'));
  await until(() => read(pidFile).trim(), 120_000);

  const second = await lab(['evaluate', '--resume'], { cwd, model });
  assert.deepEqual([second.code, /still going on/.test(second.text)], [3, true]);
  const pruned = (await lab(['runs', '--prune', '--older-than', '0s', '--json'], { cwd })).json;
  assert.deepEqual([pruned.removed, pruned.freed_bytes], [[], 0]);
  assert.match((await lab(['runs'], { cwd })).text, /running.*0 of 1 trial done/);
  child.kill('SIGKILL');
  await ended;
  await until(() => !isAlive(Number(read(pidFile))));
});

test('the cost limit holds with four slots, and the hint finishes the run from a moved folder', async (t) => {
  const model = await scriptedModel(t);
  const cwd = suite(4, judgedBy('It is friendly.'));
  const tiny = await evaluate(cwd, model, [...ONE_ARM, '--max-cost-usd', '0.0001', '--store', 'kept']);
  assert.deepEqual([tiny.code, tiny.card.stop_reason, tiny.card.totals.trials], [3, 'budget_exhausted', 1]);
  assert.deepEqual([model.judgeRequests.length, tiny.cases.t0.status], [0, 'skipped']);

  const limit = 3 * tiny.card.cost_usd;
  const more = await evaluate(cwd, model, ['--resume', '--store', 'kept', '--max-cost-usd', String(limit)]);
  assert.equal(more.card.stop_reason, 'budget_exhausted');
  assert.ok(more.card.cost_usd <= limit && more.card.totals.passed >= 1, JSON.stringify([more.card.cost_usd, limit]));

  renameSync(cwd, `${cwd} moved`);
  const { code, card } = await evaluate(`${cwd} moved`, model, resumeFlags(more));
  assert.deepEqual(
    [code, card.run_id, model.agentRequests.length, model.judgeRequests.length],
    [0, tiny.card.run_id, 4, 4],
  );
  const trials = card.cases.map(({ arms }) => arms.with.trials[0]);
  const [{ cost_usd, judge_cost_usd }] = trials.filter((trial) => trial.judge_cost_usd > 0);
  assert.ok(Math.abs(card.cost_usd / (4 * (cost_usd + judge_cost_usd)) - 1) < 0.02);
});

test('a model with no known price cannot run past the limit', async (t) => {
  const model = await scriptedModel(t);
  const { card } = await evaluate(suite(4), model, [...ONE_ARM, '--model', 'house-model', '--max-cost-usd', '1']);
  assert.deepEqual([card.stop_reason, card.cost_usd, model.agentRequests.length], ['budget_exhausted', null, 1]);
  assert.match(card.stop.message, /for unknown costs/);
});

test('a store that cannot take a trial stops the run, which can be resumed', async (t) => {
  const model = await scriptedModel(t);
  const cwd = write(suite(2), { '.skill-lab/pool/trials': 'in the way' });
  const stopped = await counted(model, () => evaluate(cwd, model, [...ONE_ARM, '-j', '1']));
  assert.deepEqual([stopped.code, stopped.card.overall_score, stopped.requests], [3, null, [1, 0]]);
  rmSync(join(cwd, '.skill-lab/pool/trials'));
  const { code, card } = await evaluate(cwd, model, resumeFlags(stopped));
  assert.equal(code, 0);
  assert.deepEqual((await evaluate(cwd, model, ['--resume'])).card, card);
});

test('two runs at once on one store corrupt nothing', async (t) => {
  const model = await scriptedModel(t);
  const cwd = suite(2, judgedBy('It is friendly.'));
  const both = await Promise.all([evaluate(cwd, model, ONE_ARM), evaluate(cwd, model, ONE_ARM)]);
  assert.deepEqual(
    both.map(({ code }) => code),
    [0, 0],
  );
  assert.notEqual(both[0].card.run_id, both[1].card.run_id);
  const third = await counted(model, () => evaluate(cwd, model, ONE_ARM));
  assert.deepEqual([third.code, third.requests, third.card.warnings], [0, [0, 0], []]);
});

test("only a dead run's long-untouched temporary folder is swept away", () => {
  const parent = temporaryFolder();
  const [dead, family] = [2 ** 31 - 2, crypto.randomUUID()];
  for (const [name, pid] of Object.entries({ dead, alive: process.pid, recent: dead }))
    write(parent, { [`sl-${name}/skill-lab-owner.json`]: { pid, host: hostname(), family } });
  mkdirSync(join(parent, 'sl-foreign'));
  for (const name of ['dead', 'alive', 'foreign']) utimesSync(join(parent, `sl-${name}`), 0, 0);
  removeAbandoned(parent);
  assert.deepEqual(
    listFolder(parent).map(({ name }) => name),
    ['sl-alive', 'sl-foreign', 'sl-recent'],
  );
});
