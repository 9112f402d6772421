import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { validationSchema } from '../../../lib/model/finding.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project, read, rubric, skillFile, under, write } from '../../support/project.ts';

const gateOf = (card) => card.criteria.find(({ criterion_id }) => criterion_id === 'gate:package-valid');

/** `greet` is sound, `cut` is broken, and `odd` works under a name that other tools refuse. */
const threeSkills = () =>
  project(
    demoPlugin({
      'skills/cut/SKILL.md': skillFile('cut', { description: 'Use for issue #12 and the like.' }),
      'skills/odd/SKILL.md': skillFile('Odd One'),
      ...Object.fromEntries(
        ['greet', 'cut', 'odd'].map((name) => [`tests/${name}/test.md`, rubric(`/demo:${name} now`)]),
      ),
    }),
  );

test('any error fails the gate, and only a broken skill loses its trials', async () => {
  const [cwd, model] = [threeSkills(), script()];
  const { code, card, cases } = await evaluate(cwd, model);
  assert.deepEqual([code, card.stop_reason, card.hard_gates_passed], [2, 'hard_gate_failed', false]);
  assert.deepEqual(
    [cases.greet.verdict, cases.odd.verdict, cases.cut.verdict, cases.cut.status],
    ['PASS', 'PASS', null, 'skipped'],
  );
  assert.match(cases.cut.reason, /skills\/cut\/SKILL.md:3 is broken \(DESCRIPTION_CUT\).*--keep-going/);
  assert.equal(model.agentRequests.length, 2);
  assert.deepEqual(
    gateOf(card).evidence.map((line) => line.split(': ')[1]),
    ['DESCRIPTION_CUT', 'NAME_INVALID'],
  );
  const stored = (name) => JSON.parse(read(join(cwd, '.skill-lab/runs', card.run_id, 'evaluations', name)));
  assert.equal(validationSchema.parse(stored('package.json')).error_count, 2);
  assert.deepEqual([stored('eval-suite.json').passed, stored('eval-suite.json').checks.length], [true, 3]);

  const anyway = await evaluate(cwd, model, ['--keep-going']);
  assert.deepEqual([anyway.code, anyway.cases.cut.verdict], [2, 'PASS']);
});

test("the gate covers the run's scope under its profile, and a dry run shows it", async () => {
  const cwd = threeSkills();
  for (const [args, code, errors] of [
    [['tests/greet'], 0, []],
    [['skills/greet'], 0, []],
    [['--case', 'greet'], 0, []],
    [['tests/odd'], 2, ['NAME_INVALID']],
    [['tests/odd', '--profile', 'claude-code'], 0, []],
    [['--profile', 'claude-code'], 2, ['DESCRIPTION_CUT']],
  ]) {
    const result = await lab(['evaluate', ...args, '--dry-run', '--json'], { cwd });
    const found = result.json.findings.filter(({ severity }) => severity === 'error').map((each) => each.code);
    assert.deepEqual([result.code, found, result.json.problems], [code, errors, []], args.join(' '));
  }
  const { text } = await lab(['evaluate', '--dry-run'], { cwd });
  assert.match(text, /error: skills\/cut\/SKILL.md:3 DESCRIPTION_CUT.* cut would not run/);
});

test('a plugin that would be refused gets a scorecard, with no login and no trial', async () => {
  const hooks = { hooks: { PreToolUse: [{ hooks: [{ command: 'true' }] }] } };
  const cwd = project(demoPlugin({ 'hooks/hooks.json': hooks, 'tests/a/test.md': rubric('/demo:greet Ann') }));
  const { code, card, cases } = await evaluate(cwd, undefined, ['tests/a']);
  assert.deepEqual([code, card.overall_score, card.totals.trials, cases.a.status], [2, null, 0, 'skipped']);
  assert.match(gateOf(card).observed, /hooks\/hooks.json:\d+: HOOK_INVALID: .*refuses the whole plugin/);
});

test('a valid target with no cases is untested, and an invalid one fails', async () => {
  const cwd = project(demoPlugin({ 'skills/bare/SKILL.md': 'No frontmatter.' }));
  const { code, card } = await evaluate(cwd, undefined, ['skills/greet/SKILL.md']);
  assert.deepEqual(
    [code, card.skill_name, card.stop_reason, card.overall_score, card.hard_gates_passed],
    [3, 'greet', 'untested', null, true],
  );
  assert.match(
    (await lab(['evaluate', 'skills/greet'], { cwd })).text,
    /Valid, untested.*skill-lab init skills\/greet/,
  );
  assert.equal((await lab(['evaluate', 'skills/greet', '--dry-run'], { cwd })).code, 3);

  const invalid = await lab(['evaluate', 'skills/bare'], { cwd });
  assert.equal(invalid.code, 2);
  assert.match(invalid.text, /FRONTMATTER_MISSING/);
  assert.doesNotMatch(invalid.text, /Valid, untested/);
});

test('`ignore:` silences a code everywhere or for a path, in validate and in the gate, and is counted', async () => {
  const cwd = write(threeSkills(), {
    'evals/bare/prompt.md': 'Greet.',
    'skills/two/SKILL.md': skillFile('Two'),
    'skills/three/SKILL.md': skillFile('third'),
  });
  const ignoring = (...lines) => write(cwd, { 'skill-lab.yaml': ['ignore:', ...lines].join('\n  - ') });
  const some = ['NAME_DIR_MISMATCH', 'DESCRIPTION_CUT: [skills/c*]', 'GRADER_MISSING: ./evals'];
  assert.match((await lab(['validate'], { cwd })).text, /put `ignore: \[NAME_DIR_MISMATCH\]` in skill-lab\.yaml/);

  ignoring(...some, 'NAME_INVALID: skills/odd');
  const { code, json } = await lab(['validate', '--json'], { cwd });
  const left = json.findings.map((each) => [each.code, each.file]);
  assert.deepEqual([code, json.ignored_count, left], [1, 4, [['NAME_INVALID', join(cwd, 'skills/two/SKILL.md')]]]);
  assert.equal((await lab(['evaluate', '--dry-run'], { cwd })).code, 2);

  ignoring(...some, 'NAME_INVALID');
  const below = await lab(['validate', '..'], { cwd: join(cwd, 'skills') });
  assert.match(below.text, /PASS: no findings\. skill-lab\.yaml ignores 4 findings\./);
  const run = await evaluate(cwd, script());
  assert.deepEqual([run.code, run.cases.cut.verdict], [0, 'PASS']);
  assert.ok(run.card.warnings.some(({ message }) => message === 'skill-lab.yaml ignores 4 findings.'));

  ignoring('skills/odd');
  assert.match((await lab(['validate'], { cwd })).text, /skill-lab\.yaml:\d/);
});

test('under --skill, a suite that does not load fails the run only if it may be about that skill', async () => {
  const sound = { evals: [{ id: 1, prompt: 'Greet.', assertions: ['Greets'] }] };
  const base = { 'skills/greet/SKILL.md': skillFile('greet'), 'skills/bake/SKILL.md': skillFile('bake') };
  const files = under('demo', demoPlugin({ ...base, 'skills/greet/evals/evals.json': sound }));
  for (const [faulty, code, text = 'Bake.'] of [
    ['tools/evals/rye/prompt.md', 0],
    ['demo/skills/bake/evals/rye/prompt.md', 0],
    ['demo/evals/bake/rye/prompt.md', 0],
    ['demo/evals/rye/prompt.md', 0],
    ['demo/evals/rye/prompt.md', 2, 'Please greet.'],
    ['demo/tests/greet/test.md', 2],
  ]) {
    const cwd = project({ ...files, [faulty]: text });
    assert.equal((await lab(['evaluate', '--skill', 'greet', '--dry-run'], { cwd })).code, code, faulty);
    assert.equal((await lab(['evaluate', '--dry-run'], { cwd })).code, 2, faulty);
  }
});
