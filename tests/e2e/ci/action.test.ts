import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { findProgram } from '../../../lib/system/process.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { envFor, start } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile, temporaryFolder, write } from '../../support/project.ts';

const action = parse(read(ROOT, 'action.yml'));
const pairs = (file) =>
  Object.fromEntries(
    read(file)
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split(/=(.*)/)),
  );

/** Runs the action's own `run` steps as a runner would. `between` stands for the steps that GitHub provides. */
async function runAction(cwd, given, { model, between = () => {} } = {}) {
  const temp = write(temporaryFolder(), { output: '', summary: '', path: '' });
  const defaults = Object.entries(action.inputs).map(([name, input]) => [
    name,
    String(input.default).replace(/\$\{\{.*/, ''),
  ]);
  const inputs = { ...Object.fromEntries(defaults), ...given };
  const expand = (text) =>
    text.replace(
      /\$\{\{ (?:inputs\.([\w-]+)|steps\.\w+\.outputs\.([\w-]+)) \}\}/g,
      (_, input, output) => inputs[input] ?? pairs(join(temp, 'output'))[output],
    );
  const runner = {
    GITHUB_ACTION_PATH: ROOT,
    RUNNER_TEMP: temp,
    GITHUB_OUTPUT: join(temp, 'output'),
    GITHUB_STEP_SUMMARY: join(temp, 'summary'),
    GITHUB_PATH: join(temp, 'path'),
  };
  let result = null;
  for (const step of action.runs.steps.filter((each) => each.run && !each.if)) {
    const env = Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, expand(value)]));
    result = await start('bash', ['-eo', 'pipefail', '-c', step.run], {
      cwd,
      env: { ...runner, ...env, ANTHROPIC_BASE_URL: model?.url },
    }).ended;
    if (step.id !== 'install') continue;
    assert.equal(result.code, 0, result.stderr);
    between(pairs(join(temp, 'output')).work);
  }
  const outputs = pairs(join(temp, 'output'));
  return {
    code: result.code,
    text: result.text,
    outputs,
    summary: read(temp, 'summary'),
    report: join(outputs.work, 'report'),
  };
}

/** A shallow checkout of a pull request that breaks the skill, whose base branch has not been fetched. */
function pullRequest() {
  const origin = project(
    demoPlugin(Object.fromEntries(['a', 'b', 'c'].map((name) => [`evals/${name}/test.md`, rubric(`/greet ${name}`)]))),
  );
  const sh = (script) => execFileSync('sh', ['-c', script], { cwd: origin, env: envFor(origin) });
  const commit = 'git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm a';
  sh(`git init -q -b main && ${commit} && git checkout -qb change`);
  write(origin, { 'skills/greet/SKILL.md': skillFile('greet', { body: 'Be curt.' }) });
  sh(`${commit} && git clone -q --depth=1 --branch change "file://$PWD" ../checkout`);
  return join(origin, '..', 'checkout');
}

test('the action evaluates shards against the base branch, merges them, and reuses a restored store', async (t) => {
  const cwd = pullRequest();
  const model = await scriptedModel(t, {
    agent: ({ text }) => (text.includes('Be curt.') ? 'What.' : 'Ahoy there.'),
    judge: (judged) => verdicts(judged, () => (judged.evidence.includes('Ahoy') ? 'PASS' : 'FAIL')),
  });
  const inputs = {
    'anthropic-api-key': 'dummy-key-for-a-scripted-model',
    against: 'main',
    args: '--runs 2 --judge-model "haiku"',
  };
  const shards = [];
  for (const shard of ['1/2', '2/2']) shards.push(await runAction(cwd, { ...inputs, shard }, { model }));
  assert.equal(model.agentRequests.length, 12, shards[0].text);

  const download = (work) =>
    shards.map(({ report, outputs }) => cpSync(report, join(work, 'shards', outputs.label), { recursive: true }));
  const merged = await runAction(cwd, { merge: 'true' }, { between: download });
  assert.deepEqual([merged.code, merged.outputs['exit-code']], [2, '2'], merged.text);
  assert.equal(JSON.parse(read(merged.report, 'scorecard.json')).comparison.verdict, 'worse');
  assert.match(merged.summary, /^## Skill Lab: demo/);
  assert.deepEqual(
    ['report.html', 'junit.xml'].filter((name) => !existsSync(join(merged.report, name))),
    [],
  );

  const lone = await runAction(
    cwd,
    { merge: 'true' },
    { between: (work) => cpSync(shards[0].report, join(work, 'shards'), { recursive: true }) },
  );
  assert.match(lone.text, /Shard 2\/2 is missing/);

  const restore = (work) =>
    shards.map(({ outputs }) => cpSync(join(outputs.work, 'store'), join(work, 'store'), { recursive: true }));
  assert.equal((await runAction(cwd, inputs, { model, between: restore })).code, 2);
  assert.equal(model.agentRequests.length, 12);
  assert.equal(execFileSync('git', ['status', '--porcelain'], { cwd, env: envFor(cwd) }).toString(), '');
});

test('without credentials the action runs the free checks, and says so', async () => {
  const cwd = pullRequest();
  const clean = await runAction(cwd, { against: 'main' });
  assert.deepEqual([clean.code, clean.outputs.evaluated], [0, 'false'], clean.text);
  assert.match(clean.summary, /No credentials were given, so no model was asked.* passed\./);

  write(cwd, {
    'hooks/h.sh': 'exit 1',
    'evals/h/hook-test.md': '---\nkind: hook\nhook: hooks/h.sh\n---\n## Assertions\n- exit 2\n',
  });
  const failing = await runAction(cwd, {});
  assert.equal(failing.code, 2);
  assert.match(failing.summary, /failed: see the log/);
});

test('uses on several paths keep their reports apart, and an old Node.js is given back', async () => {
  const prepare = async (NAME, TARGET, more = {}) => {
    const cwd = write(temporaryFolder(), { output: '' });
    const env = { NAME, TARGET, RUNNER_TEMP: cwd, GITHUB_OUTPUT: join(cwd, 'output'), ...more };
    await start('bash', [join(ROOT, 'scripts/action/prepare.sh')], { cwd, env }).ended;
    return pairs(join(cwd, 'output'));
  };
  assert.deepEqual(await prepare('skill-lab', '.'), { suffix: '', 'has-node': 'true' });
  assert.equal((await prepare('mine', 'plugins/a')).suffix, '');
  const [first, second] = [await prepare('skill-lab', 'plugins/a b'), await prepare('skill-lab', 'plugins/a/b')];
  assert.match(first.suffix, /^-plugins-a-b-\d+$/);
  assert.notEqual(first.suffix, second.suffix);

  const old = write(temporaryFolder(), { node: '#!/bin/sh\necho v20.18.3\n' });
  const found = await prepare('skill-lab', '.', { PATH: `${old}:/usr/bin:/bin` });
  assert.deepEqual([found['has-node'], read(found['own-node'], 'node')], ['false', read(old, 'node')]);
});

const actionlint = findProgram('actionlint', process.env);

test('actionlint accepts our workflow, the examples, and their use of the action', {
  skip: !actionlint && !process.env.CI && 'actionlint is not installed',
}, () => {
  const workflow = (name) => read(ROOT, 'examples/workflows', name).replaceAll('OWNER/skill-lab@main', './');
  const lint = (text) =>
    spawnSync(actionlint, [], {
      cwd: project({ '.git/HEAD': '', 'action.yml': read(ROOT, 'action.yml'), '.github/workflows/a.yml': text }),
      encoding: 'utf8',
    });
  for (const text of [workflow('evaluate.yml'), workflow('sharded.yml'), read(ROOT, '.github/workflows/test.yml')]) {
    const { status, stdout, stderr } = lint(text);
    assert.equal(status, 0, stdout + stderr);
  }
  assert.match(
    lint(workflow('sharded.yml').replace('shard: ${{', 'shrad: ${{')).stdout,
    /input "shrad" is not defined/,
  );
});
