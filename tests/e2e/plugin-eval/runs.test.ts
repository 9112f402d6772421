import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eld } from 'eld/extrasmall';
import { LANGUAGES } from '../../../lib/model/languages.ts';
import { envFor, evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { byCase, call, evalCase, regex, resultsOf, used } from '../../support/plugin-eval.ts';
import { demoPlugin, project, read, write } from '../../support/project.ts';

const ONCE = ['--runs', '1', '--ablation', 'none', '--trust-plugin'];
const file = (path) => ({ source: 'file', path });
const ours = (graders, more = {}) => ({
  ...more,
  skill_lab: { graders: Object.entries(graders).map(([name, each]) => ({ name, ...each })) },
});

test('the graders under skill_lab: command, json_schema, language and outcome', async (t) => {
  const schema = (path, given = 'out.schema.json') => ({ type: 'json_schema', schema: given, target: file(path) });
  const language = (expect, path) => ({ type: 'language', expect, hard: false, ...(path && { target: file(path) }) });
  const graders = {
    runs: { type: 'command', run: './check.sh && test -f "$CASE_DIR/case.yaml" && grep -q TypeError && rm out.json' },
    unharmed: { type: 'command', run: 'test -f out.json' },
    exits: { type: 'command', run: 'echo broken >&2; exit 3' },
    fits: schema('out.json'),
    linked: schema('link.json'),
    'draft-2020': schema('out.json', {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      unevaluatedProperties: false,
    }),
    format: schema('out.json', { $async: true, properties: { day: { format: 'email' } } }),
    'not-json': schema('check.sh'),
    'link-out': regex('x', { target: file('away'), match: 'not_contains' }),
    russian: language('ru'),
    english: language('en'),
    short: language('en', 'short.txt'),
    blocked: used('Write', { outcome: 'blocked', max: 1 }),
    wrote: used('Write', { outcome: 'ok', input_match: 'locked' }),
    failed: used('Read', { outcome: 'error', max: 1 }),
    denied: used('Read', { outcome: 'denied', max: 1 }),
  };
  const cwd = project(
    demoPlugin({
      'hooks/hooks.json': {
        hooks: {
          PreToolUse: [
            { matcher: 'Write', hooks: [{ type: 'command', command: 'if grep -q locked; then exit 2; fi' }] },
          ],
        },
      },
      ...evalCase('all', {
        yaml: ours(graders, { context: { scaffold_script: 's.sh' } }),
        files: {
          'out.schema.json': { required: ['day'], properties: { day: { format: 'date' } } },
          's.sh':
            'echo "grep -q day out.json" > check.sh; chmod +x check.sh; ln -s out.json link.json; ln -s ../../none away; echo OK > short.txt',
        },
      }),
      ...evalCase('gate', {
        graders: { ok: regex('.', { weight: 99 }) },
        yaml: ours({ ru: { type: 'language', expect: 'ru' } }),
      }),
    }),
  );
  const code =
    '```js\n// Returns the first of the rows that the user has chosen from the table, or nothing at all\nreturn rows[0];\n```';
  const model = await scriptedModel(t, {
    agent: byCase({
      all: ({ cwd: at }) => [
        {
          calls: [
            ...['out.json', 'locked'].map((name) =>
              call('Write', { file_path: `${at}/${name}`, content: '{"day":"2026-01-31"}' }),
            ),
            ...[`${at}/gone`, join(cwd, 'evals/all/case.yaml')].map((path) => call('Read', { file_path: path })),
          ],
        },
        `Я исправил ошибку в src/components/table/selection.js, теперь всё работает.\n${code}\nTypeError: Cannot read the properties of something that is not defined`,
      ],
      gate: () => ['This reply is written in English, although the user asked in another language.'],
    }),
  });
  const { cases, card } = await evaluate(cwd, model, [...ONCE, '--allow-tools', 'Write', '--threshold', '0.5']);

  const having = (result) =>
    Object.entries(resultsOf(cases.all))
      .filter(([, each]) => each === result)
      .map(([name]) => name);
  assert.deepEqual(having('pass'), ['runs', 'unharmed', 'fits', 'linked', 'russian', 'blocked', 'failed', 'denied']);
  assert.deepEqual(having('skipped'), ['short']);
  assert.equal(cases.all.arms.with.score, 8 / 15);
  assert.match(cases.all.arms.with.trials[0].verdicts[2].explanation, /exited with 3: broken/);
  assert.deepEqual([cases.gate.arms.with.score, cases.gate.verdict, card.hard_gates_passed], [0.99, 'FAIL', false]);
  assert.deepEqual(LANGUAGES, Object.values(eld.info().Languages));
});

test('add_dirs and history are copies, a scaffold needs trust, and its failure is no score', async (t) => {
  const session = {
    type: 'user',
    uuid: crypto.randomUUID(),
    parentUuid: null,
    sessionId: crypto.randomUUID(),
    timestamp: '2026-01-01T00:00:00Z',
  };
  const cwd = project(
    demoPlugin({
      ...evalCase('dirs', {
        yaml: { context: { add_dirs: ['data'], history_file: 'past.jsonl' } },
        graders: { read: regex('forty-two') },
        files: {
          'data/n.txt': 'forty-two',
          'past.jsonl': `${JSON.stringify({ ...session, message: { role: 'user', content: 'Earlier words.' } })}\n`,
        },
      }),
      ...evalCase('broken', {
        yaml: { context: { scaffold_script: 's.sh' } },
        graders: { any: regex('.') },
        files: { 's.sh': 'echo no disk >&2; exit 9' },
      }),
    }),
  );
  const model = await scriptedModel(t, {
    agent: ({ text, toolResults }) => {
      const folder = /\/\S*\/dirs\/0\/data/.exec(text)?.[0];
      return folder && toolResults.length === 0 ? call('Read', { file_path: `${folder}/n.txt` }) : `Got ${toolResults}`;
    },
  });
  const untrusted = await lab(['evaluate'], { cwd, model });
  assert.match(untrusted.text, /s\.sh.*--trust-plugin/);
  assert.equal(model.agentRequests.length, 0);

  const { cases, code } = await evaluate(cwd, model, ['--runs', '1', '--trust-plugin']);
  assert.deepEqual([cases.dirs.verdict, Object.keys(cases.dirs.arms)], ['PASS', ['with']]);
  assert.match(model.agentRequests[0].text, /Earlier words/);
  assert.deepEqual(readdirSync(join(cwd, 'evals/dirs')).sort(), [
    'case.yaml',
    'data',
    'graders',
    'past.jsonl',
    'prompt.md',
  ]);
  assert.deepEqual([cases.broken.arms.with.score, code], [null, 3]);
  assert.match(cases.broken.reason, /exited with 9: no disk/);
  const skipped = await evaluate(cwd, model, ['evals/broken/case.yaml', '--no-scaffold', ...ONCE]);
  assert.deepEqual([skipped.cases.broken.verdict, skipped.card.warnings[0].code], ['PASS', 'SCAFFOLD_SKIPPED']);
});

test('aggregate-result.json shows no gain and no 0 where the judge was down for the baseline', async (t) => {
  const cwd = project(demoPlugin(evalCase('tone', { graders: { tone: { type: 'llm', criteria: 'Polite.' } } })));
  const model = await scriptedModel(t, {
    agent: ({ skills }) => (skills['demo:greet'] ? 'Good morning to you.' : 'Good day, unaided.'),
    judge: (judged) =>
      judged.evidence.includes('unaided')
        ? { error: { status: 529, headers: { 'retry-after-ms': '1' } } }
        : verdicts(judged),
  });
  const { code } = await evaluate(cwd, model, ['--runs', '1', '--output-dir', 'out', '--verbose', '--publish-report']);
  const { cases, aggregates, partial } = JSON.parse(read(cwd, 'out/aggregate-result.json'));
  const [[aided], [unaided]] = [cases[0].arms.with, cases[0].arms.without];

  assert.deepEqual([code, partial, aggregates.meanDelta], [3, true, undefined]);
  assert.deepEqual(JSON.parse((await lab(['report', '--json'], { cwd })).stdout).aggregates, aggregates);
  assert.deepEqual(cases[0].aggregates, { score: 1, passRate: 1 });
  assert.deepEqual([unaided.score, unaided.passed, unaided.graders[0].passed], [null, null, null]);
  assert.match(unaided.error, /The judge failed/);
  assert.deepEqual(aided.graders[0].judgeVotes, [true]);
  assert.match(read(aided.tracePath), /Good morning/);
});

test('an installed plugin is found by name, and a filter that means a broken case says why it is missing', async () => {
  const installed = project(
    demoPlugin({
      ...evalCase('a', { graders: { ok: regex('ok') } }),
      ...evalCase('b', { graders: { bad: regex('(') } }),
    }),
  );
  const cwd = project();
  const list = (...ids) => ({
    version: 2,
    plugins: Object.fromEntries(ids.map((id) => [id, [{ scope: 'user', installPath: installed }]])),
  });
  write(envFor(cwd).HOME, { '.claude/plugins/installed_plugins.json': list('demo@one', 'demo@two') });
  const dry = (...args) => lab(['evaluate', ...args, '--dry-run'], { cwd });

  const { json, code } = await dry('demo@one', '--case', 'a', '--json');
  assert.deepEqual([code, json.cases.map(({ id }) => id), json.problems], [0, ['evals/a'], []]);
  assert.match((await dry('demo')).text, /Write one of: demo@one, demo@two/);
  assert.match((await dry('demo@two', '--case', 'b')).text, /bad.md:3 Invalid regular expression/);
});
