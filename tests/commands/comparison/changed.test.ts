import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../../../scripts/harness.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile, under, write } from '../../support/project.ts';
import { BROKEN, commit, git, OBEDIENT, tests } from '../../support/versions.ts';

const MANIFEST = '.claude-plugin/plugin.json';
const skill = (name, more) => ({ [`skills/${name}/SKILL.md`]: skillFile(name, more) });
const namesIn = ({ cases }) => cases.map(({ name }) => name).sort();

async function planned(cwd, ...flags) {
  const { code, stdout, text } = await lab(['evaluate', '--changed', '--dry-run', '--json', ...flags], { cwd });
  assert.equal(code, 0, text);
  return JSON.parse(stdout);
}

test('with no record, a diff reaches cases by the folders of its files', async () => {
  const fixture = 'skills/wave/evals/files/guests.txt';
  const evals = (prompt) => ({
    'skills/wave/evals/evals.json': {
      skill_name: 'wave',
      evals: ['a', prompt].map((each, id) => ({
        id,
        name: `wave${id}`,
        prompt: each,
        files: id ? [] : ['evals/files/guests.txt'],
        expectations: ['Waves'],
      })),
    },
  });
  const cwd = commit(
    project(
      demoPlugin({
        ...skill('host', { body: 'First use the greet skill.' }),
        ...skill('party', { body: 'Run /host.' }),
        ...skill('wave', { body: 'Be greeting-free, as README.md says.' }),
        ...Object.assign({}, ...['greet', 'host', 'party'].map((name) => tests(name, 1))),
        ...evals('b'),
        [fixture]: 'Ann',
        'package.json': { version: '1.0.0' },
      }),
    ),
  );
  const all = ['greet0', 'host0', 'party0', 'wave0', 'wave1'];
  const rows = [
    [{}, []],
    [{ 'README.md': 'x', 'CHANGELOG.md': 'x', 'skills/greet/README.md': 'x' }, []],
    [
      { [MANIFEST]: { ...JSON.parse(read(cwd, MANIFEST)), version: '9.0.0' }, 'package.json': { version: '9.0.0' } },
      [],
    ],
    [BROKEN, ['greet0', 'host0', 'party0']],
    [{ 'skills/party/new.py': 'x' }, ['party0']],
    [{ 'skills/wave/README.md': 'x' }, ['wave0', 'wave1']],
    [skill('party', { body: 'Run /host.', description: 'Another.' }), all],
    [{ 'commands/changelog.md': 'Write one.' }, all],
    [{ 'package.json': { version: '1.0.0', type: 'module' } }, all],
    [{ 'shared/style.md': 'x' }, all],
    [{ [fixture]: 'Bo' }, ['wave0']],
    [evals('c'), ['wave1']],
    [tests('greet', 2), ['greet1']],
  ];
  for (const [edits, reached] of rows) {
    const plan = await planned(write(cwd, edits));
    assert.deepEqual(namesIn(plan), reached, Object.keys(edits).join());
    assert.equal(plan.not_run.length, all.filter((name) => !reached.includes(name)).length);
    git(cwd, 'checkout', '-q', '.');
    git(cwd, 'clean', '-qfd');
  }
});

test("no case of the example's formats looks changed in an untouched checkout", async () => {
  const cwd = project();
  cpSync(join(ROOT, 'examples/release-kit'), cwd, { recursive: true });
  const plan = await planned(commit(cwd));
  assert.deepEqual([namesIn(plan), plan.not_run.length > 5], [[], true]);
});

test("an edit to a dependency reaches its dependents' cases, and a new plugin's all run", async () => {
  const plugin = (name, more) =>
    under(
      `plugins/${name}`,
      demoPlugin({ [MANIFEST]: { name, ...more }, [`evals/${name}/test.md`]: rubric('/greet me') }),
    );
  const market = {
    name: 'm',
    owner: { name: 'm' },
    plugins: ['a', 'b', 'c'].map((name) => ({ name, source: `./plugins/${name}` })),
  };
  const cwd = commit(
    project({
      '.claude-plugin/marketplace.json': market,
      ...plugin('a', { dependencies: ['b'] }),
      ...plugin('b'),
      ...plugin('c'),
    }),
  );
  write(cwd, { ...under('plugins/b', BROKEN), ...plugin('d') });
  assert.deepEqual(namesIn(await planned(cwd)), ['a', 'b', 'd']);
  assert.deepEqual(namesIn(await planned(cwd, 'plugins/d')), ['d']);
});

test('stored records say what a diff reaches, and a loss is found again when the job is run again', async () => {
  const cwd = commit(
    project(
      demoPlugin({ ...skill('wave'), ...skill('nod'), ...tests('greet', 1), ...tests('nod', 1), 'shared.md': 'x' }),
    ),
  );
  // Nothing in the files says that the case of nod loads wave.
  const agent = (request) =>
    request.step === 0 && request.prompt.includes('nod')
      ? { tool: 'Skill', input: { skill: 'wave' } }
      : OBEDIENT.agent(request);
  const model = script({ ...OBEDIENT, agent });
  await evaluate(cwd, model, ['--ablation', 'none', '--runs', '1']);
  const changed = (edits) => evaluate(write(cwd, edits), model, ['--changed']);
  assert.deepEqual(namesIn((await changed({ 'shared.md': 'y' })).card), []);
  assert.deepEqual(namesIn((await changed(skill('wave', { body: 'Flap.' }))).card), ['nod0']);
  git(cwd, 'checkout', '-q', '.');
  for (const edits of [BROKEN, {}]) {
    const { code, card } = await changed(edits);
    assert.deepEqual([code, namesIn(card), card.not_run.length], [2, ['greet0'], 1]);
  }
});

test('with an empty store and a cost limit, the money goes on the edited skill', async () => {
  const others = ['a', 'b', 'c', 'd'].map((name) => ({ ...skill(name), ...tests(name, 2) }));
  const cwd = commit(project(demoPlugin(Object.assign({ ...tests('greet', 1), 'shared.md': 'x' }, ...others))));
  const model = script(OBEDIENT);
  const { card } = await evaluate(write(cwd, { ...BROKEN, 'shared.md': 'y' }), model, [
    '--changed',
    '--max-cost-usd',
    '0.05',
  ]);
  assert.deepEqual([card.cases.length, card.stop.reason], [9, 'budget_exhausted']);
  assert.deepEqual([...new Set(model.agentRequests.map(({ prompt }) => /\w+(?= guest)/.exec(prompt)[0]))], ['greet']);
});

test('nothing to run exits 0 and is not called unchanged, in shards and their merge too, unless evidence is demanded', async () => {
  const cwd = commit(project(demoPlugin({ ...skill('lone'), ...tests('greet', 2) })));
  const run = (...args) =>
    lab([...args, '--markdown', '../summary.md', '--junit', '../junit.xml'], { cwd, model: script(OBEDIENT) });
  write(cwd, { 'README.md': 'x' });
  for (const shard of [1, 2])
    assert.equal((await run('evaluate', '--changed', '--shard', `${shard}/2`, '--store', `../${shard}`)).code, 0);
  for (const args of [
    ['evaluate', '--changed', '--min-delta', '-0.1'],
    ['report', '../1', '../2'],
  ]) {
    const { code, stdout } = await run(...args);
    assert.equal(code, 0);
    assert.match(stdout, /Nothing to run.*Not run: 2 cases/s);
    assert.doesNotMatch(stdout, /unchanged/i);
    assert.match(read(cwd, '../summary.md'), /^## Skill Lab: demo, nothing to run/);
    assert.doesNotMatch(read(cwd, '../junit.xml'), /<error|<failure/);
  }
  write(cwd, skill('lone', { body: 'Mumble.' }));
  assert.equal((await run('evaluate', '--changed')).code, 0);
  assert.match(read(cwd, '../summary.md'), /^## Skill Lab: demo, an edit is not tested\n\n\*\*Not tested: lone/);
  assert.equal((await run('evaluate', '--changed', '--min-delta', '-0.1')).code, 1);
  assert.match(read(cwd, '../junit.xml'), /<failure[^>]*lone/);
});

test('without --against it compares with where the branch left the default branch, or with HEAD there', async () => {
  const origin = commit(project(demoPlugin({ ...skill('wave'), ...tests('greet', 1), ...tests('wave', 1) })));
  git(origin, 'branch', '-m', 'trunk');
  assert.deepEqual(namesIn(await planned(origin)), []);
  git(origin, 'clone', '-q', '.', '../clone');
  const cwd = join(origin, '../clone');
  commit(write(origin, skill('wave', { body: 'Flap.' })));
  git(cwd, 'fetch', '-q');
  git(cwd, 'checkout', '-qb', 'work', 'origin/trunk');
  assert.deepEqual(namesIn(await planned(commit(write(cwd, BROKEN)))), ['greet0'], 'the local trunk lags behind');

  git(origin, 'branch', 'other');
  const refusal = async () => (await lab(['evaluate', '--changed', '--dry-run'], { cwd: origin })).text;
  assert.match(await refusal(), /default branch, and none was found/);
  rmSync(join(origin, '.git'), { recursive: true });
  assert.match(await refusal(), /is in no git repository/);
});
