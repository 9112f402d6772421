import assert from 'node:assert/strict';
import { test } from 'node:test';
import { libraryOn } from '../../../lib/index.ts';
import { UserError } from '../../../lib/model/problem.ts';
import { ahoyCase } from '../../support/cases.ts';
import { lab } from '../../support/in-process.ts';
import { envFor } from '../../support/lab.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project } from '../../support/project.ts';
import { scriptedHost } from '../../support/scripted-host.ts';

function setUp(files = {}, replies = {}) {
  const cwd = project(demoPlugin({ ...ahoyCase('a', 'Greet Ada.'), ...files }));
  const model = script(replies);
  return { cwd, model, here: { cwd, env: envFor(cwd) }, ...libraryOn(() => scriptedHost(model)) };
}

test('each function gives what its command prints under --json', async () => {
  const { cwd, model, here, evaluate, validate, compare } = setUp({ 'skill-lab.yaml': 'runs: 2\n' });
  const printed = async (...args) => (await lab([...args, '--json'], { cwd, model })).json;
  assert.deepEqual(await validate(here), await printed('validate'));
  assert.deepEqual(await evaluate({ ...here, dryRun: true }), await printed('evaluate', '--dry-run'));
  const events = [];
  const first = await evaluate({ ...here, ablation: 'none', onEvent: (event) => events.push(event) });
  assert.deepEqual(first, await printed('report'));
  assert.deepEqual(events, JSON.parse(JSON.stringify(events)));
  assert.equal(events[0].type, 'plan');
  assert.deepEqual(
    events.flatMap(({ type, score, done }) => (type === 'finished' ? [[score, done]] : [])),
    [
      [1, 1],
      [1, 2],
    ],
  );
  const paths = [first.run_id, (await evaluate({ ...here, ablation: 'none', fresh: true })).run_id];
  assert.deepEqual(await compare({ ...here, paths }), await printed('compare', ...paths));
  assert.equal((await evaluate({ ...here, models: ['a', 'b'] })).models.length, 2);
});

test('two calls at once keep their own folders and secrets', async () => {
  const secret = 'sk-0123456789abcdefghij';
  const [one, two] = [setUp({}, { agent: () => `Ahoy ${secret}` }), setUp({}, { agent: () => 'No.' })];
  const [passed, failed] = await Promise.all([
    one.evaluate({ ...one.here, passEnv: [`API_TOKEN=${secret}`] }),
    two.evaluate(two.here),
  ]);
  assert.deepEqual([passed.cases[0].verdict, failed.cases[0].verdict], ['PASS', 'FAIL']);
  assert.deepEqual([passed.request.options.env, failed.request.options.env], [['API_TOKEN'], undefined]);
  assert.ok(!JSON.stringify(passed).includes(secret));
});

test('bad input is a UserError with a code', async () => {
  const { here, evaluate, validate, compare } = setUp({ 'skill-lab.yaml': 'allow-tools: WebFetch\n' });
  const calls = [
    ['KEY_UNKNOWN', /Write `judgeModel`/, () => evaluate({ ...here, judgemodel: 'opus' })],
    ['VALUE_INVALID', /whole number/, () => evaluate({ ...here, runs: 1.5 })],
    ['USAGE', /object/, () => evaluate('skills')],
    ['USAGE', /two runs/, () => compare({ ...here, paths: ['latest'] })],
    ['PATH_MISSING', /no such/, () => validate({ ...here, cwd: `${here.cwd}/absent` })],
    ['UNTRUSTED', /allow-tools: WebFetch.*trustPlugin/s, () => evaluate(here)],
  ];
  for (const [code, message, call] of calls) {
    const error = await call().catch((thrown) => thrown);
    assert.ok(error instanceof UserError, String(error));
    assert.equal(error.problems[0].code, code);
    assert.match(error.message, message);
  }
});

test('a signal, or a listener that throws, stops a run that can be resumed', async () => {
  const { here, evaluate } = setUp();
  const stop = new AbortController();
  const options = { ...here, runs: 4, concurrency: 1, fresh: true };
  const atFirstResult = (act) => (event) => event.type === 'finished' && act();
  const stopped = await evaluate({ ...options, signal: stop.signal, onEvent: atFirstResult(() => stop.abort()) });
  assert.equal(stopped.stop_reason, 'manual_stop');
  assert.equal((await evaluate({ ...here, resume: stopped.run_id })).complete, true);
  await assert.rejects(evaluate({ ...options, signal: stop.signal }), { name: 'AbortError' });
  await assert.rejects(evaluate({ ...options, onEvent: atFirstResult(() => assert.fail('mine')) }), /mine/);
});
