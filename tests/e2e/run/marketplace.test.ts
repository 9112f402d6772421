import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scorecardSchema } from '../../../lib/model/scorecard.ts';
import { Store } from '../../../lib/store/store.ts';
import { ROOT } from '../../../scripts/harness.ts';
import { evaluate, lab } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile, under, write } from '../../support/project.ts';

const byWord = (judged) =>
  verdicts(judged, (text) => (/bad/.test(text) ? 'FAIL' : /half/.test(text) ? 'PARTIAL' : 'PASS'));

test('a marketplace is run, scored by code, stored and reported', async (t) => {
  const cwd = project({
    ...under(
      'plugins/tools/demo',
      demoPlugin(
        { 'agents/mate.md': '---\nname: mate\ndescription: Helps.\n---\nYou are the first mate.' },
        { dependencies: ['base'] },
      ),
    ),
    'plugins/shared/base/.claude-plugin/plugin.json': { name: 'base' },
    'plugins/shared/base/skills/knots/SKILL.md': skillFile('knots'),
    'examples/tools/demo/skills/greet/test.md': rubric('/greet Ann', [
      'PASS: good',
      'PASS: half',
      'PARTIAL: half',
      'SKIP: bad',
      'PARTIAL: good',
      'PASS: good',
    ]),
    'examples/tools/demo/skills/greet-plain/test.md': rubric('Say hello', ['PASS: good', 'PASS: bad']),
    'examples/tools/demo/agents/mate/orders/test.md': rubric(
      'Report',
      ['PASS: good'],
      '---\n# why\ntarget-model: "claude-sonnet-4-6"\n---\n',
    ),
    'examples/tools/gone/skills/lost/test.md': rubric('Hello'),
  });
  const model = await scriptedModel(t, { judge: byWord });
  const { code, stdout, text } = await lab(['evaluate'], { cwd, model });

  assert.equal(code, 2);
  const run = new Store(join(cwd, '.skill-lab')).findRun('latest');
  const card = scorecardSchema.parse(run.scorecard());
  const cases = Object.fromEntries(card.cases.map((each) => [each.name, each]));
  assert.equal(cases.greet.arms.with.score, 3.5 / 4);
  assert.deepEqual(
    [cases.greet.verdict, cases['greet-plain'].verdict, cases.orders.verdict, cases.lost.status],
    ['PASS', 'FAIL', 'PASS', 'missing-plugin'],
  );
  assert.equal(cases.lost.arms.with.score, null);
  assert.equal(card.overall_score, (0.875 + 0.5 + 1) / 3);
  assert.deepEqual(
    [cases.greet.model, cases.orders.model, cases.greet.judge_model],
    ['claude-haiku-5-5', 'claude-sonnet-4-6', 'claude-sonnet-5-6'],
  );
  assert.equal(
    run.manifest().provenance.claude_version,
    JSON.parse(read(ROOT, 'scripts/tools/package.json')).dependencies['@anthropic-ai/claude-code'],
  );

  const sent = (prompt) => model.agentRequests.find((request) => request.prompt.includes(prompt));
  assert.match(sent('Ann').text, /Begin the greeting with "Ahoy"/);
  assert.ok('base:knots' in sent('Ann').skills, 'the dependency is loaded with no flag');
  assert.match(JSON.stringify(sent('Report').body.system), /You are the first mate/);
  assert.equal(cases.orders.arms.with.fired, 1);
  assert.deepEqual([model.agentRequests.length, model.judgeRequests.length], [3, 3]);

  assert.match(stdout, /^2 passed, 1 failed, 1 error\.$/m);
  assert.match(stdout, /greet-plain:.*FAIL .*50%[^\n]*\n.*greet:.*88%[^\n]*\n.*orders:.*100%[^\n]*\n.*lost.* error /);
  const { stdout: verbose } = await lab(['report', '--verbose'], { cwd });
  assert.match(verbose, /Scores 50% to 100%, mean 79%, median 88%/);
  assert.match(verbose, /skill-lab evaluate examples\/tools\/demo\/skills\/greet-plain\/test.md --runs 3/);
  assert.match(text, /Passed, but under 90%: demo\/greet /);
  assert.match(text, /Never loaded, so the score says nothing of the skill: demo\/greet-plain/);

  const trial = run.pool().getTrial(cases.greet.arms.with.trials[0].id);
  assert.match(run.pool().getObject(trial.stream).toString(), /"subtype":"init"/);
  assert.ok(trial.files.some(({ path, change }) => path === 'work/README.md' && change === 'same'));
  assert.equal(existsSync(trial.workspace), false);
  assert.equal(read(cwd, '.skill-lab/.gitignore'), '*\n');
  assert.match(read(cwd, 'examples/tools/demo/skills/greet/result.md'), /\| Score \| 3\.5\/4\.0 \(88%\) \|/);
});

test('one test gets a likely range, and a later failure says that it passed last time', async (t) => {
  const cwd = project(demoPlugin({ 'evals/hello/test.md': rubric('/demo:greet Ann') }));
  const model = await scriptedModel(t);
  const first = await lab(['evaluate', 'evals/hello/test.md'], { cwd, model });
  assert.equal(first.code, 0);
  assert.match(
    first.stdout,
    /^greet {2}Passes: 100% in 1 trial \(likely 3% to 100%\)$.*^hello: Ann +PASS +100% +1\/1 /ms,
  );

  write(cwd, { 'skills/greet/SKILL.md': skillFile('greet', { body: 'Be rude.' }) });
  model.judge = (judged) => verdicts(judged, () => 'FAIL');
  const second = await lab(['evaluate', 'skills/greet'], { cwd, model });
  assert.equal(second.code, 2);
  assert.match(second.text, /hello: Ann FAIL 0% .*Passed last time: hello/);
});

test('a loose skill under .claude/skills is loaded, and that is confirmed', async (t) => {
  const cwd = project({
    '.claude/skills/debug/SKILL.md': skillFile('debug', { body: 'MY OWN DEBUG' }),
    '.claude/skills/debug/tests/a/test.md': rubric('/debug it'),
  });
  const model = await scriptedModel(t);
  const { code, cases } = await evaluate(cwd, model);
  assert.equal(code, 0);
  assert.equal(cases.a.arms.with.fired, 1);
  assert.match(model.agentRequests[0].text, /MY OWN DEBUG/, 'the built-in of the same name does not win');
});

test('a dry run prints the plan, and needs neither Claude Code nor a login', async () => {
  const cwd = project(
    demoPlugin({
      'evals/a/test.md': rubric('Hello', ['PASS: one', 'SKIP: two']),
      'evals/b/test.md': '---\nno colon\n---\n',
      'hooks/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'touch ran' }] }] } },
    }),
  );
  const { code, json } = await lab(['evaluate', '--dry-run', '--json', '--claude', '/missing'], { cwd });
  assert.equal(code, 2);
  assert.deepEqual(
    json.cases.map(({ id, format, prompt, graders, trials }) => [id, format, prompt, graders.length, trials]),
    [['evals/a', 'test-md', 'Hello', 2, 1]],
  );
  assert.deepEqual(
    json.problems.map(({ file, line }) => [file.endsWith('evals/b/test.md'), line]),
    [[true, 2]],
  );
  assert.deepEqual(json.own_code[0].commands, ['Stop hook: touch ran']);
  assert.ok(json.forecast.cost_usd > 0);
  assert.equal(existsSync(join(cwd, '.skill-lab')), false);
});

test('a rehearsal is marked, costs nothing, is never reused and leaves result.md alone', async () => {
  const cwd = project(
    demoPlugin({
      'evals/a/test.md': rubric('Hello'),
      'evals/a/result.md': 'earlier',
      'script.yaml': 'agent:\n  - steps: [{ say: Ahoy }]\njudge:\n  - { evidence: Ahoy, result: PASS }\n',
    }),
  );
  await evaluate(cwd, undefined, ['--model-script', 'script.yaml']);
  const { code, card, cases } = await evaluate(cwd, undefined, ['--model-script', 'script.yaml']);
  assert.deepEqual([code, card.scripted, card.cost_usd, cases.a.arms.with.reused], [0, true, 0, 0]);
  assert.equal(read(cwd, 'evals/a/result.md'), 'earlier');
  assert.match((await lab(['runs', '--follow', 'latest'], { cwd })).stdout, /SCRIPTED REHEARSAL/);
});
