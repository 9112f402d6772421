import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { envFor, evaluate, until } from '../../support/lab.ts';
import { scriptedModel, steps, verdicts } from '../../support/model.ts';
import { allText, demoPlugin, project, rubric, temporaryFolder, write } from '../../support/project.ts';

test('the judge sees the task and all that the trial made or changed, and an untouched fixture only as an input', async (t) => {
  const cwd = project(
    demoPlugin({
      'evals/a/test.md': rubric('Tidy {workspace}/work/{id}'),
      'evals/a/fixtures/untouched.txt': 'UNTOUCHED',
      'evals/a/fixtures/.config/edited.txt': 'before\n',
      'evals/a/fixtures/gone.txt': 'x',
    }),
  );
  const command =
    'mkdir -p bin ../assessments node_modules/x; echo TOOL > bin/x; echo NEW-README > README.md; echo DEEP > ../assessments/a.md; echo after >> .config/edited.txt; rm gone.txt; echo LIBRARY > node_modules/x/i.js; echo NOTE > "$HANDOFF_DIR/n"; echo TEMP > "$TMPDIR/t.md"; echo HOME > ~/h.md; echo SLASH > /tmp/s.md; echo STRAY > "$(mktemp)"';
  const model = await scriptedModel(t, {
    agent: steps(
      { tool: 'Bash', input: { command } },
      (request) => ({
        tool: 'Write',
        input: { file_path: `${request.cwd}/.claude/skills/x/SKILL.md`, content: 'NEW-SKILL' },
      }),
      'done',
    ),
  });
  await evaluate(cwd, model);
  const [{ judged, schema }] = model.judgeRequests;
  assert.match(model.agentRequests[0].prompt, /^Tidy \/\S+\/eval-\d+-[0-9a-f]{8}\/work\/\{id\}$/);
  assert.match(judged.task, /A scenario\..*Tidy \{workspace\}\/work\/\{id\}/s);
  for (const shown of [
    '\nTOOL',
    '\nNEW-README',
    '\nDEEP',
    '+after',
    'File deleted: work/gone.txt',
    '\nNOTE',
    '$TMPDIR/t.md (5 bytes, 1 line) ===\nTEMP',
    '~/h.md (5 bytes, 1 line) ===\nHOME',
    ...(process.platform === 'linux' ? ['/tmp/s.md (6 bytes, 1 line) ===\nSLASH'] : []),
    'NEW-SKILL',
    'work/node_modules (1 file)',
  ]) {
    assert.ok(judged.evidence.includes(shown), shown);
  }
  assert.doesNotMatch(judged.evidence, /UNTOUCHED|untouched|^LIBRARY|^STRAY|\.bashrc|\.git\//m);
  assert.match(judged.inputs, /Input file, unchanged: work\/untouched.txt \(.*\) ===\nUNTOUCHED/);
  assert.deepEqual(schema.properties.criteria.items.properties.id.enum, ['c1']);
});

test('a reply that is prose, empty, short of a criterion or has one twice is retried, and then an error', async (t) => {
  const entry = (id) => ({ id, reasoning: '', basis: 'absence', quotes: [], result: 'PASS' });
  const replies = {
    prose: 'This does not pass.',
    empty: { say: '' },
    short: { json: { criteria: [entry('c1')], notes: '' } },
    twice: { json: { criteria: [entry('c1'), entry('c1')], notes: '' } },
  };
  const names = [...Object.keys(replies), 'recovers', 'sums'];
  const cwd = project(
    demoPlugin(
      Object.fromEntries(
        names.map((name) => [`evals/${name}/test.md`, rubric(`Task ${name}`, ['PASS: a', 'PASS: b'])]),
      ),
    ),
  );
  const asked = (name) => model.judgeRequests.filter(({ judged }) => judged.task.includes(`Task ${name}`)).length;
  const model = await scriptedModel(t, {
    judge: async (judged) => {
      const name = /Task (\w+)/.exec(judged.task)[1];
      if (name === 'sums') return { json: { ...verdicts(judged, () => 'FAIL').json, verdict: 'PASS', score_pct: 100 } };
      // Until one reply has been JSON, prose is taken for a gateway's doing, and Claude Code is asked as well.
      await until(() => asked('short') > 1 || name === 'short');
      return replies[name] ?? (asked(name) === 1 ? 'PASS' : verdicts(judged));
    },
  });
  const { cases } = await evaluate(cwd, model);
  for (const name of Object.keys(replies))
    assert.deepEqual([cases[name].status, cases[name].arms.with.score, asked(name)], ['infra-error', null, 3], name);
  assert.deepEqual([cases.recovers.verdict, cases.sums.verdict, cases.sums.arms.with.score], ['PASS', 'FAIL', 0]);
});

test('a trial with neither reply nor file cannot pass', async (t) => {
  const model = await scriptedModel(t, { agent: () => ({ say: ' ' }) });
  const { cases } = await evaluate(
    project(demoPlugin({ 'evals/a/test.md': rubric('Hello', ['PASS: Says nothing rude']) })),
    model,
  );
  assert.deepEqual([cases.a.verdict, cases.a.arms.with.score, model.judgeRequests.length], ['FAIL', 0, 0]);
});

test('on a stored login the judge runs through Claude Code, which pulls in no @path', async (t) => {
  const secret = join(write(temporaryFolder(), { 'secret.txt': 'FILE-CANARY' }), 'secret.txt');
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Hello') }));
  const login = {
    accessToken: 'dummy-access-token',
    refreshToken: 'dummy-refresh-token',
    expiresAt: Date.now() + 864e5,
    scopes: ['user:inference'],
    subscriptionType: 'max',
  };
  const home = write(envFor(cwd).HOME, { '.claude/.credentials.json': { claudeAiOauth: login } });
  const model = await scriptedModel(t, { agent: () => `Ahoy. See @${secret} for more.` });
  const { code, card } = await evaluate(cwd, undefined, [], { ANTHROPIC_BASE_URL: model.url });
  const [request] = model.judgeRequests;
  assert.equal(code, 0);
  assert.match(card.provenance.payer, /^your Claude Code login/);
  assert.equal(request.headers.authorization, 'Bearer dummy-access-token');
  assert.ok(request.body.tools.some(({ name }) => name === 'StructuredOutput'));
  assert.doesNotMatch(request.text, /FILE-CANARY/);
  assert.doesNotMatch(allText(cwd), /dummy-access-token/);
  assert.deepEqual(readdirSync(join(home, '.claude')), ['.credentials.json']);
});

test("an apiKeyHelper and the gateway in the user's settings come along", async (t) => {
  const cwd = project(demoPlugin({ 'evals/a/test.md': rubric('Hello') }));
  const model = await scriptedModel(t);
  write(envFor(cwd).HOME, {
    key: 'dummy-helper-key',
    '.claude/settings.json': { apiKeyHelper: 'cat ~/key', env: { ANTHROPIC_BASE_URL: model.url } },
  });
  const { code, card } = await evaluate(cwd);
  assert.equal(code, 0);
  assert.match(card.provenance.payer, /^your apiKeyHelper, through 127\.0\.0\.1/);
  assert.deepEqual(
    [...model.agentRequests, ...model.judgeRequests].map(({ headers }) => headers['x-api-key']),
    ['dummy-helper-key', 'dummy-helper-key'],
  );
});
