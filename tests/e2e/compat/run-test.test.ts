import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bin, envFor } from '../../support/lab.ts';
import { scriptedModel, steps, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile, temporaryFolder, under } from '../../support/project.ts';

const TEST = 'examples/tools/demo/skills/greet';
const ARGS = ['--test-dir', TEST, '--plugin-dir', 'plugins'];
const marketplace = (files = {}, manifest = {}) =>
  project({
    ...under('plugins/tools/demo', demoPlugin({}, manifest)),
    [`${TEST}/test.md`]: rubric('/demo:greet and see ~/notes.txt', ['PASS: a | b', 'PASS: half', 'PARTIAL: c']),
    ...files,
  });

test('run-test prints its summary, and writes result.md in the established layout', async (t) => {
  const cwd = marketplace({ 'extra.txt': 'Be strict about tone.' });
  const root = temporaryFolder();
  const model = await scriptedModel(t, {
    agent: steps(
      { tool: 'Bash', input: { command: "printf '```\\n%s\\n' \"$GREETING\" > out.md; printf 'P\\0' > logo.png" } },
      'Ahoy\n\n## Evaluation\n\nMine.',
    ),
    judge: (judged) => verdicts(judged, (text) => (text === 'half' ? 'FAIL' : 'PASS')),
  });
  const flags = [
    '--target=claude-haiku-4-5',
    '--judge-prompt',
    'extra.txt',
    '--workspace-root',
    root,
    '--keep',
    '--env',
    'GREETING=hi there',
    '--isolate-config',
    '--time',
    '60',
  ];
  const { code, json, text } = await bin('run-test', [...ARGS, ...flags], { cwd, model });

  assert.equal(code, 1);
  const { target_duration_ms, target_cost_usd, judge_cost_usd, run_id, ...fixed } = json;
  assert.deepEqual(fixed, {
    test_dir: join(cwd, TEST),
    verdict: 'PARTIAL',
    score_points: 1.5,
    score_max: 2.5,
    score_pct: 60,
    target_model: 'claude-haiku-4-5',
    judge_model: 'claude-sonnet-5-6',
    target_denials: 0,
    result_md: join(cwd, TEST, 'result.md'),
    scripted: false,
  });
  assert.ok(target_duration_ms > 0 && target_cost_usd > 0 && judge_cost_usd > 0 && run_id);
  assert.match(text, /outside the workspace.*~\/notes\.txt/);
  assert.match(model.judgeRequests[0].body.system, /Be strict about tone\.$/);

  const result = read(json.result_md);
  assert.match(
    result,
    /^# Greet\n\nScenario: A scenario\.\n\n\*\*Output files:\*\* \[logo\.png\].*\n\n## Prompt\n\n> \/demo:greet.*\n\n## Output\n\n### Chat response\n\nAhoy/,
  );
  assert.match(
    result,
    /### Artifacts written\n\n#### `work\/logo\.png`\n\n\(binary, 2 bytes\)\n\n#### `work\/out\.md`\n\n````\n```\nhi there\n````\n\n## Evaluation/,
  );
  assert.match(
    result,
    /\| Verdict \| PARTIAL \|\n\| Score \| 1\.5\/2\.5 \(60%\) \|\n\| Evaluated \| \d{4}-\d\d-\d\d \|/,
  );
  assert.match(result, /\| c1 \| a \\\| b \| PASS \|.*\n\| c2 \| half \| FAIL \|.*\n\| c3 \| c \| PARTIAL \|/);
  assert.equal(read(cwd, TEST, 'logo.png'), 'P\0');
  const [workspace] = readdirSync(root);
  assert.deepEqual(
    ['work/.git', 'handoff', 'global-rules', 'config'].filter((name) => !existsSync(join(root, workspace, name))),
    [],
  );
});

test('run-test never reuses a trial, and exits 3 or 4 with nothing on stdout when it measures nothing', async (t) => {
  const cwd = marketplace({ 'broken/test.md': '## Prompt\nHello' });
  const model = await scriptedModel(t);
  const run = (...args) => bin('run-test', args, { cwd, model });
  assert.equal((await run(...ARGS, '--no-write-result')).json.result_md, null);
  model.agent = () => ({ error: { status: 400, message: 'Refused' } });
  const outcomes = [
    await run(...ARGS),
    await run('--test-dir', 'broken', '--plugin-dir', 'plugins/tools/demo'),
    await run(...ARGS, '--env', '=x'),
    await run('--test-dir', TEST),
  ];
  assert.deepEqual(
    outcomes.map(({ code, stdout }) => [code, stdout]),
    [
      [4, ''],
      [3, ''],
      [3, ''],
      [3, ''],
    ],
  );
  assert.match(outcomes[0].text, /Refused.*request req_/);
  assert.equal(existsSync(join(cwd, TEST, 'result.md')), false);
});

test('--isolate-plugins installs a dependency from its source, and leaves the home folder alone', async (t) => {
  const source = project({
    '.claude-plugin/marketplace.json': {
      name: 'far',
      owner: { name: 'Far' },
      plugins: [{ name: 'base', source: './base' }],
    },
    'base/.claude-plugin/plugin.json': { name: 'base', version: '1.0.0' },
    'base/skills/knots/SKILL.md': skillFile('knots'),
  });
  const cwd = marketplace({}, { dependencies: ['base@far'] });
  const model = await scriptedModel(t);
  const unsourced = await bin('run-test', [...ARGS, '--isolate-plugins'], { cwd, model });
  assert.equal(unsourced.code, 3);
  assert.match(unsourced.text, /--marketplace-source far=SOURCE/);
  const { code } = await bin('run-test', [...ARGS, '--isolate-plugins', '--marketplace-source', `far=${source}`], {
    cwd,
    model,
  });
  assert.equal(code, 0);
  assert.ok('base:knots' in model.agentRequests[0].skills);
  assert.doesNotMatch(model.judgeRequests[0].judged.evidence, /plugins\//);
  assert.deepEqual(readdirSync(envFor(cwd).HOME), []);
});

test('with --project-dir, in any layout, the fixtures and the capture follow the working directory', async (t) => {
  const cwd = project({
    ...under('my-skill', { 'SKILL.md': skillFile('my-skill') }),
    'checks/one/test.md': rubric('Go'),
    'checks/one/fixtures/in.txt': 'INPUT',
    'app/old.txt': 'OLD',
  });
  const model = await scriptedModel(t, {
    agent: steps({ tool: 'Bash', input: { command: 'cp in.txt out.txt' } }, 'done'),
  });
  const { code } = await bin(
    'run-test',
    ['--test-dir', 'checks/one', '--plugin-dir', 'my-skill', '--project-dir', 'app'],
    { cwd, model },
  );
  assert.equal(code, 0);
  assert.equal(model.agentRequests[0].cwd, join(cwd, 'app'));
  assert.match(model.judgeRequests[0].judged.evidence, /work\/out\.txt \(.*\) ===\nINPUT$/);
});
