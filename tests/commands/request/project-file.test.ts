import assert from 'node:assert/strict';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { ROOT } from '../../../scripts/harness.ts';
import { ahoyCase } from '../../support/cases.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, write } from '../../support/project.ts';

const withFile = (text, more = {}) =>
  project(demoPlugin({ ...ahoyCase('a', 'Greet Ada.'), 'skill-lab.yaml': text, ...more }));

test('the file gives the options that no flag does, from any folder, and the plan names it', async () => {
  const cwd = withFile(
    'runs: 2\nmodel: haiku\nablation: none\nno-scaffold: true\noffline: true\njunit: out/j.xml\nstore: kept\n',
  );
  const below = join(cwd, 'skills');
  const { card, text } = await evaluate(below, script(), ['..', '--model', 'opus', '--no-offline']);
  assert.match(text, /From \.\.\/skill-lab\.yaml: runs, ablation, store, scaffold, junit\./);
  assert.deepEqual([card.totals.trials, Object.keys(card.provenance.models)], [2, ['opus']]);
  assert.deepEqual(card.request.project_file.overridden, ['model', 'offline']);
  assert.ok(existsSync(join(cwd, 'out', 'j.xml')) && existsSync(join(cwd, 'kept', 'runs')));
  assert.equal((await lab(['report', '--json'], { cwd })).json.run_id, card.run_id);

  const failed = await lab(['evaluate', '--no-offline', '--runs', '1', '--fresh'], {
    cwd,
    model: script({ agent: () => 'No.' }),
  });
  assert.match(failed.stdout, /^ {2}skill-lab evaluate \S+ --case a --runs 3 --no-offline$/m);
});

test('the other commands read it', async () => {
  const cwd = withFile('profile: portable\nrounds: 2\njudge-model: opus\n', { 'tests/t/test.md': rubric('Greet.') });
  assert.equal((await lab(['validate', '--json'], { cwd })).json.profile, 'portable');
  assert.equal((await lab(['validate', '--json', '--profile', 'default'], { cwd })).json.profile, 'default');
  const search = await lab(['improve', 'greet', '--dry-run'], { cwd });
  assert.match(search.text, /From skill-lab\.yaml: judge-model, rounds\./);
  const single = ['run-test', '--test-dir', 'tests/t', '--plugin-dir', '.', '--no-write-result'];
  assert.match((await lab(single, { cwd, model: script() })).json.judge_model, /opus/);
});

test('--model replaces the models of the file', async () => {
  const cwd = withFile('models: haiku,sonnet\n');
  const plan = async (...flags) => (await lab(['evaluate', '--dry-run', '--json', ...flags], { cwd })).json;
  assert.deepEqual([(await plan()).models.length, (await plan('--model', 'opus')).cases[0].model], [2, 'opus']);
});

test("the file's rules for a comparison do not refuse a run that has none, or has more trials", async () => {
  const cwd = withFile('min-delta: -0.1\nmax-runs: 2\n');
  const { code, card } = await evaluate(cwd, script(), ['--ablation', 'none']);
  assert.deepEqual([code, card.comparison], [0, null]);
  assert.equal((await evaluate(cwd, script(), ['--runs', '3'])).card.totals.trials, 6);
});

test('a fault is an error with its line, and nothing runs', async () => {
  const cwd = withFile('');
  const outside = join(dirname(cwd), 'outside');
  mkdirSync(outside);
  symlinkSync(outside, join(cwd, 'link'));
  symlinkSync(join(outside, 'absent'), join(cwd, 'dangling'));
  write(cwd, { 'results/keep': '' });
  symlinkSync(outside, join(cwd, 'results', 'aggregate-result.json'));
  assert.equal((await lab(['evaluate', '--dry-run'], { cwd })).code, 0);
  const faults = [
    ['judge_model: opus', /Write `judge-model`/],
    ['allowTools: [Bash]', /Write `allow-tools`/],
    ['runs: 0', /whole number from 1 to 1000/],
    ['host: gemini', /claude/],
    ['tag: {a: b}', /a list of words/],
    ...['trust-plugin: true', 'no-sandbox: true', 'sandbox: false', 'claude: ./x', 'codex: x', 'apply: true'].map(
      (line) => [line, /cannot be set in skill-lab\.yaml/],
    ),
    ...['model-script: a.mjs', 'model-script: a.JS'].map((line) => [line, /would run as you/]),
    ...['store: ..', `junit: ${outside}/j.xml`, 'report: link/r.html', 'markdown: dangling', 'store: dangling/s']
      .concat('output-dir: results', 'markdown: .git/hooks/pre-commit')
      .map((line) => [line, /would write outside the project/]),
  ];
  for (const [line, message] of faults) {
    write(cwd, { 'skill-lab.yaml': `# Ours.\n${line}\n` });
    const { code, text } = await lab(['evaluate', '--trust-plugin'], { cwd });
    assert.equal(code, 3, line);
    assert.match(text, /skill-lab\.yaml:2 /, line);
    assert.match(text, message, line);
  }
});

test('its grants are listed, and need trust in every command that makes trials', async () => {
  const grants = 'allow-tools: [WebFetch]\nallow-domain: a.example\nallow-sockets: true\nenv: [MODE=x]\n';
  const cwd = withFile(grants, { 'tests/t/test.md': rubric('Greet.') });
  const model = script();
  const single = ['run-test', '--test-dir', 'tests/t', '--plugin-dir', '.'];
  for (const args of [['evaluate'], ['evaluate', '--models', 'a,b'], ['improve', 'greet'], single]) {
    const { code, text } = await lab(args, { cwd, model });
    assert.equal(code, 3, text);
    assert.match(
      text,
      /granted by skill-lab\.yaml \(not yet trusted\): allow-tools: WebFetch allow-domain: a\.example allow-sockets: true env: MODE=x/,
    );
  }
  assert.equal(model.agentRequests.length, 0);
  const run = (...flags) => lab(['evaluate', '--case', 'a', ...flags], { cwd, model });
  assert.deepEqual([(await run('--trust-plugin')).code, (await run()).code], [0, 0]);
  write(cwd, { 'skill-lab.yaml': grants.replace('a.example', 'b.example') });
  assert.match((await run()).text, /not yet trusted\): allow-domain: b\.example That is new/);
  assert.equal((await run('--allow-domain', 'c.example')).code, 0);
});

test('the schema for editors takes what the file may hold, and no more', () => {
  const fits = new Ajv2020().compile(JSON.parse(read(ROOT, 'schemas', 'skill-lab.schema.json')));
  assert.ok(fits({ 'judge-model': 'opus', 'allow-tools': ['Bash'], tag: 'smoke', 'no-write-result': true }));
  for (const wrong of [{ judgeModel: 'opus' }, { 'trust-plugin': true }, { runs: 0 }]) assert.ok(!fits(wrong));
});
