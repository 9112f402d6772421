import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { parse } from 'yaml';
import { findProgram } from '../../../lib/system/process.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { start } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, read, skillFile, temporaryFolder, write } from '../../support/project.ts';
import { BROKEN, commit, git, OBEDIENT, tests } from '../../support/versions.ts';

const action = parse(read(ROOT, 'action.yml'));
const pairs = (file) =>
  Object.fromEntries(
    read(file)
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split(/=(.*)/)),
  );

/**
 * Runs the action's own `run` steps as a runner would. `between` stands for the steps that GitHub provides, and `event`
 * has the runner's variables.
 */
async function runAction(cwd, given, { model, between = () => {}, event = {}, isPrivate = true } = {}) {
  const temp = write(temporaryFolder(), { output: '', summary: '', path: '' });
  const context = { 'github.base_ref': event.GITHUB_BASE_REF ?? '', 'github.event.repository.private': isPrivate };
  const expand = (text) =>
    text.replace(/\$\{\{ ([\w.-]+) \}\}/g, (_, name) => {
      const key = name.split('.').at(-1);
      if (name.startsWith('inputs.')) return given[key] ?? expand(action.inputs[key].default);
      return context[name] ?? pairs(join(temp, 'output'))[key];
    });
  const runner = {
    ...event,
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
    between(pairs(join(temp, 'output')));
  }
  const outputs = pairs(join(temp, 'output'));
  const [report, upload] = ['report', 'upload'].map((name) => join(outputs.work, name));
  const card = existsSync(join(report, 'scorecard.json')) && JSON.parse(read(report, 'scorecard.json'));
  return { code: result.code, text: result.text, outputs, summary: read(temp, 'summary'), card, upload };
}

const KEY = { 'anthropic-api-key': 'dummy-key-for-a-scripted-model' };
const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

function repository() {
  const skills = {
    'skills/wave/SKILL.md': skillFile('wave', { body: 'Begin the greeting with a wave.' }),
    'skills/lone/SKILL.md': skillFile('lone'),
  };
  return commit(project(demoPlugin({ ...skills, ...tests('greet', 1), ...tests('wave', 1) })));
}

/** A shallow checkout of a pull request's merge commit, as GitHub makes it. The base branch has moved on since. */
function pullRequest(origin, name, edits) {
  git(origin, 'checkout', '-qb', name, 'main');
  commit(write(origin, edits));
  git(origin, 'checkout', '-q', '--detach', 'main');
  git(origin, 'merge', '-q', '--no-ff', '-m', 'Merge', name);
  const [merge, base, ref] = [
    git(origin, 'rev-parse', 'HEAD'),
    git(origin, 'rev-parse', 'main'),
    `refs/pull/${name}/merge`,
  ];
  git(origin, 'update-ref', ref, merge);
  git(origin, 'checkout', '-q', 'main');
  commit(write(origin, { 'CHANGELOG.md': name }));
  const checkOut = (what) => {
    const cwd = project();
    git(cwd, 'init', '-q');
    git(cwd, 'remote', 'add', 'origin', `file://${origin}`);
    git(cwd, 'fetch', '-q', '--depth=1', 'origin', what);
    git(cwd, 'checkout', '-q', 'FETCH_HEAD');
    return cwd;
  };
  const event = { GITHUB_EVENT_NAME: 'pull_request', GITHUB_BASE_REF: 'main', GITHUB_SHA: merge, GITHUB_REF: ref };
  return { cwd: checkOut(ref), base, event, checkOut };
}

test("shards on main warm the cache, and a pull request's shards pay only for the skill that it broke", async (t) => {
  const origin = repository();
  commit(write(origin, { 'skill-lab.yaml': 'max-cost-usd: 7\nruns: 1\nablation: none\n' }));
  const model = await scriptedModel(t, OBEDIENT);
  const shardsOf = async (cwd, more, earlier = []) => {
    const done = [];
    for (const [index, shard] of ['1/2', '2/2'].entries()) {
      const between = ({ store }) => earlier[index] && cpSync(earlier[index].outputs.store, store, { recursive: true });
      done.push(await runAction(cwd, { ...KEY, shard, args: '--judge-model "haiku"' }, { model, between, ...more }));
    }
    return done;
  };
  const merge = (shards, more) => {
    const folderOf = ({ label }) => (shards.length > 1 ? label : '');
    const between = ({ work }) =>
      shards.map(({ upload, outputs }) => cpSync(upload, join(work, 'shards', folderOf(outputs)), { recursive: true }));
    return runAction(origin, { merge: 'true' }, { between, ...more });
  };

  const warm = await shardsOf(origin, { event: { GITHUB_EVENT_NAME: 'push' } });
  assert.deepEqual([warm.map(({ code }) => code), model.agentRequests.length], [[0, 0], 2], warm[0].text);
  assert.equal(warm[0].card.request.options.maxCostUsd, 7, "the project's limit is not overridden");
  assert.ok(['report.html', join('store', 'pool')].every((name) => filesIn(warm[0].upload).includes(name)));

  const { cwd, base, event } = pullRequest(origin, 'curt', BROKEN);
  const shards = await shardsOf(cwd, { event, isPrivate: false }, warm);
  const idle = shards.find(({ card }) => card.cases.length === 0);
  assert.deepEqual([idle.code, shards.map(({ code }) => code).sort()], [0, [0, 2]], shards[0].text);
  assert.match(idle.text, /any fork can read its caches/);
  assert.deepEqual(
    shards.flatMap(({ upload }) => filesIn(upload).filter((name) => /pool|html/.test(name))),
    [],
  );
  assert.equal(git(cwd, 'status', '--porcelain') + git(cwd, 'for-each-ref'), '');

  const { code, outputs, card, summary, text } = await merge(shards, { event, isPrivate: false });
  assert.deepEqual([code, outputs['exit-code'], outputs.evaluated], [2, '2', 'true'], text);
  assert.deepEqual([card.cases.map(({ name }) => name), card.not_run.length], [['greet0'], 1]);
  assert.equal(card.cases[0].arms.old.reused, 1);
  assert.equal(card.provenance.targets.find(({ arm }) => arm === 'old').git_revision, base);
  assert.match(summary, /^## Skill Lab: demo, worse/);
  assert.match(summary, /installed copies will not update/);

  const lone = await merge([idle]);
  assert.equal(lone.code, 3);
  assert.match(lone.summary, /the result is incomplete/);
});

test('an edit that no case tests is not headed "passed", on the head of a pull request too', async () => {
  const origin = repository();
  const edit = { 'skills/lone/SKILL.md': skillFile('lone', { body: 'Mumble.' }) };
  const { event, checkOut } = pullRequest(origin, 'lone', edit);
  const { code, card, summary, text } = await runAction(checkOut('lone'), KEY, { event });
  assert.deepEqual([code, card.cases, card.request.options.maxCostUsd], [0, [], 10], text);
  assert.match(summary, /^## Skill Lab: demo, an edit is not tested\n.*lone was edited.*origin\/main has moved on/s);
});

test('without credentials the action runs the free checks, says so, and fails if it is told to', async () => {
  const { cwd, event } = pullRequest(repository(), 'curt', BROKEN);
  const clean = await runAction(cwd, {}, { event });
  assert.deepEqual([clean.code, clean.outputs.evaluated], [0, 'false'], clean.text);
  assert.match(clean.summary, /No credentials were given, so no model was asked.* passed\./);
  assert.match(clean.text, /Plan: 1 case/);
  const between = ({ work }) => cpSync(clean.upload, join(work, 'shards'), { recursive: true });
  const required = await runAction(cwd, { merge: 'true', 'require-evaluation': 'true' }, { between });
  assert.deepEqual([required.code, required.outputs.evaluated], [3, 'false']);

  write(cwd, {
    'hooks/h.sh': 'exit 1',
    'evals/h/hook-test.md': '---\nkind: hook\nhook: hooks/h.sh\n---\n## Assertions\n- exit 2\n',
  });
  const failing = await runAction(cwd, { against: git(cwd, 'rev-parse', 'HEAD') });
  assert.equal(failing.code, 2);
  assert.match(failing.summary, /failed: see the log/);
});

test("the action keeps one comment up to date, leaves other people's alone, and lets a 403 pass", async (t) => {
  const comments = Array.from({ length: 100 }, (_, id) => ({
    id,
    user: { type: 'User' },
    body: '<!-- skill-lab a -->',
  }));
  let mayWrite = true;
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
    const reply = (status, body = {}) => response.writeHead(status).end(JSON.stringify(body));
    const [, id] = /^\/repos\/o\/r\/issues\/(?:7\/comments|comments\/(\d+))$/.exec(pathname) ?? [null, 'none'];
    if (request.headers.authorization !== 'Bearer dummy' || id === 'none') return reply(404);
    const [size, page] = ['per_page', 'page'].map((name) => Number(searchParams.get(name)));
    if (request.method === 'GET') return reply(200, comments.slice(size * (page - 1), size * page));
    if (!mayWrite) return reply(403);
    const { body } = await json(request);
    if (request.method === 'PATCH') return reply(200, Object.assign(comments[id], { body }));
    reply(201, comments.push({ id: comments.length, user: { type: 'Bot' }, body }));
  }).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const step = action.runs.steps.find(({ id }) => id === 'comment');
  const post = async (LABEL, summary) => {
    const WORK = write(temporaryFolder(), { 'report/summary.md': summary });
    const github = { GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`, GITHUB_REPOSITORY: 'o/r' };
    const own = { TOKEN: 'dummy', NUMBER: '7', LABEL, WORK };
    assert.deepEqual(Object.keys(step.env), Object.keys(own));
    const env = { ...github, ...own, GITHUB_ACTION_PATH: ROOT };
    const { code, text } = await start('bash', ['-ec', step.run], { cwd: WORK, env }).ended;
    assert.equal(code, 0, text);
    return text;
  };
  for (const [label, summary] of [
    ['a', 'First'],
    ['b', 'Other'],
    ['a', 'Second'],
  ])
    await post(label, summary);
  mayWrite = false;
  assert.match(await post('a', 'Third'), /^::notice.*pull-requests: write/);
  assert.deepEqual(
    comments.flatMap(({ body }) => body.split('\n')[1] ?? []),
    ['Second', 'Other'],
  );
  assert.equal(read(ROOT, 'action.yml').split('github.token').length, 2, 'no other step gets the token');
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
