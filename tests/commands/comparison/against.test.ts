import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, verdicts } from '../../support/model.ts';
import { demoPlugin, project, rubric, skillFile, under, write } from '../../support/project.ts';
import { BROKEN, commit, git, OBEDIENT, tests } from '../../support/versions.ts';

test('an unchanged plugin exits 0 even where its cases fail, unless a threshold or a gain is demanded', async () => {
  const cwd = commit(
    project(demoPlugin({ ...BROKEN, ...tests('greet', 2), '.gitignore': 'built.txt', 'skills/greet/built.txt': 'x' })),
  );
  const model = script(OBEDIENT);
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

test('a copy of a loose skill under another name is the same skill', async () => {
  const cwd = project({
    'greet/SKILL.md': skillFile('greet'),
    'greet/evals/one/test.md': rubric('/greet me'),
    'greet-v1/SKILL.md': skillFile('greet'),
  });
  const { card } = await evaluate(cwd, script(OBEDIENT), ['greet', '--against', 'greet-v1']);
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
    [['--ablation', 'with-without', '--shard', '1/2', '--max-runs', '4'], /one shard cannot know/],
  ];
  for (const [flags, message] of refusals) {
    const { code, stdout, text } = await lab(['evaluate', 'demo', '--dry-run', ...flags], { cwd });
    assert.deepEqual([code, stdout], [3, '']);
    assert.match(text, message);
  }
});

test('a judge that fails in the baseline arm alone gives no gain, and exits 3', async () => {
  const model = script(OBEDIENT);
  model.judge = (judged) => (judged.evidence.includes('Ahoy') ? verdicts(judged) : { status: 529 });
  const { code, card, cases } = await evaluate(project(demoPlugin(tests('greet', 1))), model, [
    '--ablation',
    'with-without',
  ]);
  assert.deepEqual([code, cases.greet0.verdict, cases.greet0.delta], [3, 'PASS', null]);
  assert.deepEqual([card.comparison.delta, card.comparison.interval, card.comparison.verdict], [null, null, null]);
});
