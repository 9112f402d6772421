import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { envFor, evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile, under, write } from '../../support/project.ts';

const GREET = 'skills/greet/SKILL.md';
const BROKEN = { [GREET]: skillFile('greet', { body: 'Mumble.' }) };
const tests = (skill, count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `skills/${skill}/evals/${skill}${n}/test.md`,
      rubric(`/${skill} guest ${n}`),
    ]),
  );

function git(cwd, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, ...args], { cwd, env: envFor(cwd), encoding: 'utf8' }).trim();
}

function commit(cwd) {
  git(cwd, '-c', 'init.defaultBranch=main', 'init', '-q');
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-qm', 'A version');
  return cwd;
}

/** It greets well only when the skill's body has told it how. */
const obedient = (t) =>
  scriptedModel(t, {
    agent: (request) => (JSON.stringify(request).includes('Begin the greeting') ? 'Ahoy, friend.' : 'Hm.'),
    judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Ahoy') ? 'PASS' : 'FAIL')),
  });

test('a planted regression exits 2 as soon as it is settled, and leaves the checkout alone', async (t) => {
  const wave = { 'skills/wave/SKILL.md': skillFile('wave'), ...tests('wave', 1) };
  const cwd = commit(project(demoPlugin({ ...tests('greet', 2), ...wave })));
  const first = git(cwd, 'rev-parse', 'HEAD');
  write(cwd, BROKEN);
  git(cwd, 'add', '-A');
  const state = () => [readFileSync(join(cwd, '.git/index')), readdirSync(join(cwd, '.git')), git(cwd, 'diff', 'HEAD')];
  const before = state();
  const model = await obedient(t);
  const { code, card, cases, text } = await evaluate(cwd, model, [
    '--against',
    'main',
    '--max-runs',
    '6',
    '--no-write-result',
  ]);

  assert.deepEqual([code, card.comparison.baseline, card.comparison.verdict], [2, 'old', 'worse']);
  assert.deepEqual(
    card.comparison.skills.map(({ verdict }) => verdict),
    ['worse', 'unchanged'],
  );
  assert.deepEqual([cases.greet0.arms.with.measured, cases.greet0.arms.old.measured], [3, 3]);
  assert.equal(
    model.agentRequests.length,
    2 * 2 * 3 + 1,
    'the skill that the edit did not reach runs once for both arms',
  );
  assert.equal(card.provenance.targets.find(({ arm }) => arm === 'old').git_revision, first);
  assert.match(text, /up to 30 more trials follow. It can detect a difference of about \d+ points/);
  assert.deepEqual(state(), before);

  const shown = await lab(['report'], { cwd });
  assert.match(shown.text, /Over all 3 cases, worse: 0% now, 67% before \(-67 points; likely -67 to -\d+\)/);
  assert.deepEqual([card.comparison.fixed, card.comparison.broke], [[], [cases.greet0.id, cases.greet1.id]]);
  const opening = /Fixed 0, broke 2, 1 unchanged\\?\..*more than chance would explain.*Broke: greet0, greet1/s;
  await lab(['report', '--markdown', '../out.md', '--report', '../out.html'], { cwd });
  for (const text of [shown.text, read(cwd, '../out.md'), read(cwd, '../out.html').replace(/<[^>]*>/g, '')])
    assert.match(text, opening);
  assert.match(shown.text, /wave Unchanged.* greet0: .* FAIL 0% 100% .*Next: See why greet0 broke/);
  assert.ok(
    shown.stdout.split('\n').every((line) => line.length <= 80 || line.includes('.skill-lab')),
    shown.stdout,
  );

  // The branch moves on to the broken version, and the run still means the commit that it began with.
  commit(cwd);
  const resumed = await evaluate(cwd, model, ['--resume']);
  assert.deepEqual([resumed.code, resumed.card.comparison, model.agentRequests.length], [2, card.comparison, 13]);
});

test('an unchanged plugin exits 0 even where its cases fail, unless a threshold or a gain is demanded', async (t) => {
  const cwd = commit(
    project(demoPlugin({ ...BROKEN, ...tests('greet', 2), '.gitignore': 'built.txt', 'skills/greet/built.txt': 'x' })),
  );
  const model = await obedient(t);
  const against = (...flags) => evaluate(cwd, model, ['--against', 'HEAD', ...flags]);
  const { code, card, text } = await against();
  assert.deepEqual(
    [code, card.comparison.verdict, card.comparison.delta, card.stop_reason],
    [0, 'unchanged', 0, 'passed'],
  );
  assert.match(text, /git ignores skills\/greet\/built.txt/);
  assert.equal((await against('--threshold', '0.8')).code, 2);
  assert.equal((await against('--min-delta', '0.1')).code, 2);
  assert.equal((await against('--min-delta', '-0.1')).code, 0);
  assert.equal(model.agentRequests.length, 2);
});

test('an old folder that lacks the skill is asked in plain words, with the dependency of today', async (t) => {
  const needy = demoPlugin({}, { dependencies: ['base'] });
  const cwd = project({
    ...under('now/demo', {
      ...needy,
      'skills/wave/SKILL.md': skillFile('wave', { body: 'Begin the greeting.' }),
      ...tests('wave', 1),
    }),
    'now/base/.claude-plugin/plugin.json': { name: 'base' },
    ...under('archive/v1', needy),
  });
  const { code, cases } = await evaluate(cwd, await obedient(t), [
    'now/demo',
    '--against',
    'archive/v1',
    '--min-delta',
    '0',
  ]);
  const { old } = cases.wave0.arms;
  assert.deepEqual([code, old.prompt, old.score, cases.wave0.delta], [1, 'Wave guest 0', 0, 1]);
});

test('a copy of a loose skill under another name is the same skill', async (t) => {
  const cwd = project({
    'greet/SKILL.md': skillFile('greet'),
    'greet/evals/one/test.md': rubric('/greet me'),
    'greet-v1/SKILL.md': skillFile('greet'),
  });
  const { card } = await evaluate(cwd, await obedient(t), ['greet', '--against', 'greet-v1']);
  assert.equal(card.comparison.verdict, 'unchanged');
});

test('a broken hook fails the build, although it has no old arm', async () => {
  const hookTest =
    '---\nkind: hook\nhook: hooks/guard.sh\n---\n# Hook test: blocks\n\n## Stdin\n\n```json\n{}\n```\n\n## Assertions\n\n- exit 2\n';
  const cwd = commit(
    project(demoPlugin({ 'hooks/guard.sh': '#!/bin/sh\nexit 2\n', 'tests/guard/hook-test.md': hookTest })),
  );
  write(cwd, { 'hooks/guard.sh': '#!/bin/sh\nexit 0\n' });
  const { code, card } = await evaluate(cwd, undefined, ['--against', 'HEAD', '--trust-plugin']);
  assert.deepEqual([code, card.hard_gates_passed, card.cases[0].verdict], [2, true, 'FAIL']);
});

test('a submodule, which an export lacks, is named before anything is spent', async () => {
  const cwd = commit(project(demoPlugin(tests('greet', 1))));
  git(cwd, 'update-index', '--add', '--cacheinfo', `160000,${git(cwd, 'rev-parse', 'HEAD')},vendor`);
  git(cwd, 'commit', '-qm', 'A submodule');
  assert.match((await lab(['evaluate', '--against', 'HEAD', '--dry-run'], { cwd })).text, /lacks the submodule vendor/);
});

test('a bad ref, or a flag with nothing to decide, gets a plain answer and no number', async () => {
  const cwd = commit(project({ 'README.md': 'Nothing yet.' }));
  write(cwd, under('demo', demoPlugin(tests('greet', 1))));
  const refusals = [
    [['--against', 'mian'], /"mian" is neither a folder nor a branch, tag or commit of this repository/],
    [['--against', 'HEAD'], /HEAD holds no version of demo/],
    [['--min-delta', '0.1'], /--min-delta needs a comparison/],
    [['--against', 'demo', '--runs', '5', '--max-runs', '4'], /--runs 5 is more than --max-runs 4/],
    [['--against', 'demo', '--shard', '1/2', '--max-runs', '4'], /one shard cannot know/],
  ];
  for (const [flags, message] of refusals) {
    const { code, stdout, text } = await lab(['evaluate', 'demo', '--dry-run', ...flags], { cwd });
    assert.deepEqual([code, stdout], [3, '']);
    assert.match(text, message);
  }
});

test('a judge that fails in the baseline arm alone gives no gain, and exits 3', async (t) => {
  const model = await obedient(t);
  model.judge = (judged) => (judged.evidence.includes('Ahoy') ? verdicts(judged) : { status: 529 });
  const { code, card, cases } = await evaluate(project(demoPlugin(tests('greet', 1))), model, [
    '--ablation',
    'with-without',
  ]);
  assert.deepEqual([code, cases.greet0.verdict, cases.greet0.delta], [3, 'PASS', null]);
  assert.deepEqual([card.comparison.delta, card.comparison.interval, card.comparison.verdict], [null, null, null]);
});
