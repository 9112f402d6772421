import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ahoyCase } from '../support/cases.ts';
import { fakeHost } from '../support/fake-host.ts';
import { lab } from '../support/in-process.ts';
import { until } from '../support/lab.ts';
import { script } from '../support/model.ts';
import { demoPlugin, project, read, under } from '../support/project.ts';

const ONCE = ['--ablation', 'none'];

test('two commands at once each keep to their own folder, streams and signals', async () => {
  const own = readdirSync('.');
  const started = [];
  const calls = ['ann', 'bob'].map((name) => {
    const cwd = project(under('kit', demoPlugin(ahoyCase(name, `Greet ${name}.`))));
    const signals = new EventEmitter();
    const model = script({
      async agent() {
        started.push(name);
        await until(() => started.length === 2);
        return name === 'ann' ? 'Ahoy.' : new Promise(() => signals.emit('SIGINT', 'SIGINT'));
      },
    });
    const args = ['evaluate', 'kit', ...ONCE, '--store', 'my store', '--junit', 'out/junit.xml', '--verbose'];
    return { name, cwd, ended: lab(args, { cwd, model, signals }) };
  });
  const results = await Promise.all(calls.map(({ ended }) => ended));
  assert.deepEqual(
    results.map(({ code }) => code),
    [0, 130],
  );
  calls.forEach(({ name, cwd }, index) => {
    const { stdout, text } = results[index];
    assert.match(stdout, /my store\/runs\/\S+\/scorecard\.json/);
    for (const said of [text, read(cwd, 'out/junit.xml')])
      assert.deepEqual(
        [said.includes(name), said.includes(calls[1 - index].name), text.includes(cwd)],
        [true, false, false],
      );
    assert.ok(existsSync(join(cwd, 'my store/runs')));
  });
  assert.deepEqual(readdirSync('.'), own);
});

test('a run is live to another command in the same process, which neither resumes nor prunes it', async () => {
  const cwd = project(demoPlugin(ahoyCase('hi', 'Greet me.')));
  const seen = [];
  const model = script({
    async agent() {
      seen.push((await lab(['runs', '--json'], { cwd })).json.runs[0].state);
      seen.push((await lab(['runs', '--prune', '--older-than', '0s', '--json'], { cwd })).json.removed);
      seen.push((await lab(['evaluate', '--resume'], { cwd, model: script() })).code);
      return 'Ahoy.';
    },
  });
  assert.equal((await lab(['evaluate', ...ONCE], { cwd, model })).code, 0);
  assert.deepEqual(seen, ['running', [], 3]);
});

test("a command sees the environment that it is given, and nothing of the process's", async (t) => {
  process.env.SKILL_LAB_TEST_ONLY = 'of the process';
  t.after(() => delete process.env.SKILL_LAB_TEST_ONLY);
  const cwd = project(demoPlugin(ahoyCase('hi', 'Greet me.')));
  const passed = async (env) => {
    const seen = [];
    const hostFor = () =>
      fakeHost({ trial: ({ isolation }) => seen.push(isolation.variables.SKILL_LAB_TEST_ONLY) && 'Ahoy.' });
    await lab(['evaluate', ...ONCE, '--env', 'SKILL_LAB_TEST_ONLY'], { cwd, env, hostFor });
    return seen.filter(Boolean);
  };
  assert.deepEqual([await passed({}), await passed({ SKILL_LAB_TEST_ONLY: 'given' })], [[], ['given']]);
});
