import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isAlive } from '../../../lib/system/orphans.ts';
import { pinnedClaude, SKILL_LAB } from '../../../scripts/harness.ts';
import { evaluate, lab, start, until } from '../../support/lab.ts';
import { scriptedModel, steps } from '../../support/model.ts';
import { leavingDaemon } from '../../support/platform.ts';
import { demoPlugin, project, read, rubric, temporaryFolder, write } from '../../support/project.ts';

const suite = (count, criteria) =>
  project(
    demoPlugin(
      Object.fromEntries(
        Array.from({ length: count }, (_, n) => [`evals/t${n}/test.md`, rubric(`Task ${n}`, criteria)]),
      ),
    ),
  );
const never = () => new Promise(() => {});

/** The real Claude Code for the free preflight, and a crash for every trial. */
function crashingClaude() {
  const script = `#!/bin/sh\ncase "$*" in *permission-prompt-tool*) echo "Segmentation fault" >&2; exit 139;; esac\nexec "${pinnedClaude()}" "$@"\n`;
  return join(write(temporaryFolder(), { claude: script }), 'claude');
}

test('when every trial crashes there is no score, not even for a negative check, and the run gives up', async (t) => {
  const cwd = write(suite(8, ['PASS: Does not use any skill']), { 'evals/t0/result.md': 'earlier' });
  const model = await scriptedModel(t);
  const { code, card, cases } = await evaluate(cwd, model, ['--claude', crashingClaude(), '-j', '1']);
  assert.deepEqual([code, card.overall_score, card.stop_reason, card.cost_usd], [3, null, 'repeated_errors', null]);
  assert.deepEqual([cases.t0.status, cases.t0.arms.with.score, cases.t0.arms.with.errors], ['infra-error', null, 1]);
  assert.match(cases.t0.reason, /139.*Segmentation fault/);
  assert.equal(card.totals.trials, 5);
  assert.equal(model.judgeRequests.length, 0);
  assert.equal(read(cwd, 'evals/t0/result.md'), 'earlier');
});

test('a trial that times out is an error in its arm', async (t) => {
  const { code, cases } = await evaluate(
    suite(1, ['PASS: Says nothing rude']),
    await scriptedModel(t, { agent: never }),
    ['--timeout', '1'],
  );
  assert.deepEqual(
    [code, cases.t0.verdict, cases.t0.arms.with.errors, cases.t0.arms.with.trials[0].failure.kind],
    [3, null, 1, 'timeout'],
  );
});

test('an interruption keeps what finished and leaves no process behind', async (t) => {
  const pidFile = join(temporaryFolder(), 'pid');
  const command = `${leavingDaemon(pidFile)}; sleep 300`;
  const model = await scriptedModel(t, {
    agent: (request) => (request.prompt === 'Task 0' ? 'Ahoy' : { tool: 'Bash', input: { command } }),
  });
  const { child, ended } = start(SKILL_LAB, ['evaluate', '--json', '--no-sandbox', '-j', '1'], {
    cwd: suite(2),
    model,
  });
  await until(() => existsSync(pidFile) && read(pidFile).trim() && model.judgeRequests.length === 1);
  await new Promise((resolve) => setTimeout(resolve, 500));
  child.kill('SIGTERM');
  const { code, json } = await ended;
  assert.deepEqual(
    [code, json.stop_reason, json.cases.map(({ verdict }) => verdict)],
    [143, 'manual_stop', ['PASS', null]],
  );
  await until(() => !isAlive(Number(read(pidFile))), 10_000);
});

test('a usage limit on the third of six trials stops the run, and resuming runs four', async (t) => {
  const cwd = suite(6);
  const limit = { error: { status: 429, message: 'Limit reached', headers: { 'retry-after': '3600' } } };
  const model = await scriptedModel(t, { agent: (request) => (request.prompt === 'Task 2' ? limit : 'Ahoy') });
  const stopped = await lab(['evaluate', '-j', '1'], { cwd, model });
  assert.deepEqual([stopped.code, model.agentRequests.length], [4, 3]);
  assert.match(stopped.text, /Limit reached \(request req_scripted_\d+\)/);

  model.agent = () => 'Ahoy';
  const resumed = await evaluate(cwd, model, /skill-lab evaluate (--resume \S+)/.exec(stopped.stdout)[1].split(' '));
  assert.deepEqual([resumed.code, resumed.card.totals.passed, model.agentRequests.length], [0, 6, 7]);
});

test("the model's own words about a limit are just a reply", async (t) => {
  const { code } = await evaluate(
    suite(1),
    await scriptedModel(t, { agent: () => "API Error: 429. You've hit your usage limit." }),
  );
  assert.equal(code, 0);
});

test('one 429 on half the requests changes no score', async (t) => {
  const model = await scriptedModel(t);
  const seen = new Set();
  for (const role of ['agent', 'judge']) {
    const clean = model[role];
    model[role] = (request) => {
      const task = `${role} ${/Task (\d)/.exec(request.prompt ?? request.task)[1]}`;
      if (seen.has(task) || /[13]$/.test(task)) return clean(request);
      seen.add(task);
      return { error: { status: 429 } };
    };
  }
  const { code, card } = await evaluate(suite(4), model);
  assert.deepEqual([code, card.overall_score, card.complete, seen.size], [0, 1, true, 4]);
});

test('a refused login stops the run with the request id', async (t) => {
  const model = await scriptedModel(t, { agent: () => ({ error: { status: 401 } }) });
  const { code, card, cases } = await evaluate(suite(3), model, ['-j', '1']);
  assert.deepEqual(
    [code, card.stop_reason, cases.t0.status, cases.t1.status],
    [4, 'login_failed', 'api-error', 'skipped'],
  );
  assert.match(cases.t0.reason, /request req_/);
});

test('an alias never falls back to an older model, and a reply from another model is an error', async (t) => {
  const model = await scriptedModel(t, {
    agent: (request) =>
      request.prompt === 'Task 0' ? { error: { status: 400 } } : { say: 'Ahoy', model: 'claude-sonnet-4-5' },
  });
  const { cases } = await evaluate(suite(2), model, ['--model', 'sonnet']);
  assert.deepEqual([...new Set(model.agentRequests.map(({ body }) => body.model))], ['claude-sonnet-5-6']);
  assert.deepEqual([cases.t0.status, cases.t1.arms.with.trials[0].failure.kind], ['api-error', 'model-changed']);
});

test("a subagent's outage is not scored, though the main thread carries on", async (t) => {
  const main = steps(
    { tool: 'Agent', input: { description: 'help', prompt: 'Subtask', subagent_type: 'general-purpose' } },
    'I could not finish.',
  );
  const model = await scriptedModel(t, {
    agent: (request) => (request.prompt.includes('Subtask') ? { error: { status: 500 } } : main(request)),
  });
  const { code, cases } = await evaluate(suite(1), model);
  assert.deepEqual([code, cases.t0.status], [4, 'api-error']);
});

test('the cost of a model with no known price is unknown, not zero', async (t) => {
  const { code, card, cases } = await evaluate(suite(1), await scriptedModel(t), ['--model', 'house-model']);
  assert.deepEqual([code, card.cost_usd, cases.t0.arms.with.trials[0].cost_usd], [0, null, null]);
  assert.ok(card.known_cost_usd > 0);
});
