import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { envFor, evaluate, lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { byCase, call, evalCase, page, realServers, regex, resultsOf } from '../../support/plugin-eval.ts';
import { demoPlugin, project, read, rubric, temporaryFolder, write } from '../../support/project.ts';

const ONCE = ['--runs', '1', '--ablation', 'none', '--trust-plugin'];
const DESK = page({ type: 'agent' }, 'You are the desk of {{input.city}}.');
const mcpTools = ({ body }) => body.tools.filter(({ name }) => name.startsWith('mcp__'));
const echo = (request) => `Got: ${request.toolResults.join(' | ')}`;

test("a plugin's real servers start only as the format and the flags say, and nobody else's ever do", async (t) => {
  const cwd = project(
    demoPlugin({
      ...realServers('mocked', 'plain'),
      'evals/mocks/mocked/whoami.md': 'the mock',
      'evals/mocks/mocked/_tools.json': {
        tools: [{ name: 'whoami', description: 'Says who.', inputSchema: { required: [] } }],
      },
      ...evalCase('ask', { graders: { any: regex('Got') } }),
      'tests/other/test.md': rubric('Do ask.'),
    }),
  );
  const stranger = { mcpServers: { stranger: { command: 'node', args: [join(cwd, 'server.cjs'), 'stranger'] } } };
  write(cwd, { 'tests/other/fixtures/.mcp.json': stranger });
  write(envFor(cwd).HOME, { '.claude.json': stranger });
  const tools = ['mocked', 'plain'].map((name) => `mcp__plugin_demo_${name}__whoami`);
  const model = await scriptedModel(t, {
    agent: (request) =>
      request.step === 0
        ? { calls: tools.filter((name) => JSON.stringify(request.body).includes(name)).map((name) => call(name)) }
        : echo(request),
  });
  const answers = async (...args) => {
    await evaluate(cwd, model, [...args, ...ONCE]);
    return model.agentRequests.at(-1).toolResults.sort();
  };

  assert.deepEqual(await answers('evals'), ['the mock']);
  assert.equal(mcpTools(model.agentRequests[0])[0].description, 'Says who.');
  const [refused, mock] = await answers('evals', '--allow-real-servers');
  assert.match(refused, /mcp__plugin_demo_plain__whoami has not been granted/);
  assert.equal(mock, 'the mock');
  assert.deepEqual(await answers('evals', '--mocks', 'off', '--allow-tools', ...tools), [
    'the real mocked',
    'the real plain',
  ]);
  assert.deepEqual(await answers('tests', '--allow-tools', ...tools), ['the real mocked', 'the real plain']);

  write(cwd, { 'server.cjs': 'process.exit(1)' });
  const { cases, code } = await evaluate(cwd, model, ['tests', '--allow-tools', ...tools, ...ONCE]);
  assert.match(cases.other.reason, /The MCP server plugin:demo:\w+ did not start/);
  assert.equal(code, 3);
});

test('an agent mock is paid for, recorded, and then replayed in order with no model', async (t) => {
  const cwd = project(
    demoPlugin({
      'evals/mocks/desk/next.md': DESK,
      ...evalCase('queue', { graders: { both: regex('ticket 1 \\| ticket 2 \\| closed') } }),
    }),
  );
  const asked = [];
  const next = call('mcp__desk__next', { city: 'Oslo' });
  const trial = byCase({ queue: (request) => [next, next, next, echo(request)] });
  const model = await scriptedModel(t, {
    agent: (request) => {
      if (!request.schema) return trial(request);
      return { json: { result: asked.push(request) < 3 ? `ticket ${asked.length}` : 'ERROR: closed' } };
    },
  });
  const args = [...ONCE, '--judge-model', 'haiku', '--output-dir', 'out'];
  const runOf = () => JSON.parse(read(cwd, 'out/aggregate-result.json')).cases[0].arms.with[0];

  const first = await evaluate(cwd, model, args);
  assert.equal(first.code, 0, first.text);
  assert.match(asked[1].text, /You are the desk of Oslo\..*"output":"ticket 1"/s);
  assert.match(asked[0].body.model, /^claude-haiku/);
  const { calls } = runOf().mocks;
  assert.deepEqual([calls.total, calls.errors, calls.replay], [3, 1, { hits: 0, misses: 3 }]);
  assert.equal(readdirSync(join(cwd, 'out/mock-recordings/desk')).length, 3);

  cpSync(join(cwd, 'out/mock-recordings/desk'), join(cwd, 'evals/mocks/.replay/desk'), { recursive: true });
  const second = await evaluate(cwd, model, args);
  assert.equal(second.code, 0, second.text);
  assert.deepEqual([asked.length, runOf().mocks.calls.replay], [3, { hits: 3, misses: 0 }]);
  // The two trials differ only in the mock's model, to within the length of a temporary path.
  assert.ok(calls.costUsd > 0);
  assert.ok(Math.abs(first.card.cost_usd - second.card.cost_usd - calls.costUsd) < calls.costUsd / 2);
});

test('an outage of the model behind a mock is no score; an abort and a spent budget are a measured 0', async (t) => {
  const graders = { any: regex('Done'), judged: { type: 'llm', criteria: 'Fine.' } };
  const cwd = project(
    demoPlugin({
      'evals/mocks/desk/next.md': DESK,
      'evals/mocks/desk/pay.md': page({ expect: { sum: [1, 2] } }, 'Paid.'),
      ...evalCase('outage', { graders }),
      ...evalCase('wrong', { graders }),
      ...evalCase('greedy', { graders, fields: { max_turns: 1 } }),
    }),
  );
  const next = (city) => call('mcp__desk__next', { city });
  const trial = byCase({
    outage: () => [next('Down'), 'Done.'],
    wrong: ({ cwd: at }) => [call('mcp__desk__pay', { sum: 99 }), call('Glob', { pattern: '*', path: at }), 'Done.'],
    greedy: () => [{ calls: Array(5).fill(next('Oslo')) }, 'Done.'],
  });
  const model = await scriptedModel(t, {
    agent: (request) =>
      !request.schema
        ? trial(request)
        : request.text.includes('Down')
          ? { error: { status: 400 } }
          : { json: { result: 'ok' } },
  });
  const { cases } = await evaluate(cwd, model, ONCE);

  assert.deepEqual([cases.outage.verdict, cases.outage.arms.with.score], [null, null]);
  assert.match(cases.outage.reason, /The mock desk\/next failed/);
  const why = ({ arms }) => arms.with.trials[0].verdicts[0].explanation;
  assert.match(why(cases.wrong), /The mock desk\/pay ended the trial: sum is 99, and should be 1 or 2\./);
  assert.match(why(cases.greedy), /4 calls in a trial/);
  for (const { verdict, arms } of [cases.wrong, cases.greedy])
    assert.deepEqual([verdict, arms.with.score], ['FAIL', 0]);
  assert.ok(!model.agentRequests.some(({ prompt, step }) => prompt.includes('Do wrong') && step > 1));
  assert.equal(model.judgeRequests.length, 0);
  const again = await lab(['evaluate', 'evals/wrong', ...ONCE, '--dry-run', '--json'], { cwd, model });
  assert.equal(again.json.forecast.judge_calls, 0);
});

test("a trial's key holds its mocks by content, and the trial cannot find their files", async (t) => {
  const files = demoPlugin({
    'evals/mocks/db/get.md': '{{file:fixtures/{input.id}.txt}}',
    'evals/mocks/db/fixtures/a.txt': 'apple',
    'evals/mocks/db/fixtures/b.txt': 'HIDDEN-ANSWER',
    ...evalCase('get', { graders: { apple: regex('apple') } }),
  });
  const [cwd, moved] = [project(files), project(files)];
  const grep = (path) => call('Grep', { pattern: 'HIDDEN-ANSWER', path, output_mode: 'content' });
  const model = await scriptedModel(t, {
    agent: byCase({
      get: (request) => {
        const skill = /Base directory for this skill: (.*)/.exec(request.text)?.[1];
        return [
          {
            calls: [
              call('mcp__db__get', { id: 'a' }),
              call('mcp__db__get', { id: '../fixtures/b' }),
              call('Skill', { skill: 'demo:greet' }),
            ],
          },
          { calls: [grep(join(cwd, 'evals')), grep(join(skill ?? '.', '../..')), grep('..')] },
          echo(request),
        ];
      },
    }),
  });
  const args = [...ONCE, '--store', temporaryFolder()];
  const reused = async (folder) => (await evaluate(folder, model, args)).cases.get;

  assert.deepEqual(resultsOf(await reused(cwd)), { apple: 'pass' });
  const results = model.agentRequests.at(-1).toolResults.join('\n');
  assert.match(results, /not a plain file name.*No matches found/s);
  assert.doesNotMatch(results, /HIDDEN-ANSWER/);
  write(moved, { 'evals/mocks/db/notes.txt': 'Not inserted anywhere.' });
  assert.equal((await reused(moved)).arms.with.reused, 1);
  write(moved, { 'evals/mocks/db/fixtures/a.txt': 'pear' });
  assert.deepEqual(resultsOf(await reused(moved)), { apple: 'fail' });
});
