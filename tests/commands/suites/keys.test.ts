import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate, lab } from '../../support/in-process.ts';
import { script } from '../../support/model.ts';
import { demoPlugin, project, skillFile, write } from '../../support/project.ts';

const ONCE = ['--runs', '1', '--ablation', 'none'];
const model = () => script({ agent: () => 'Ahoy, Sam' });
const greets = { prompt: 'Greet Sam', must_contain: ['Ahoy'] };

test('an unknown key is listed before the run and keeps a PASS back, and mapping it costs no trial', async () => {
  const evals = [
    { name: 'a', ...greets, mood: 'calm' },
    { name: 'b', ...greets, prompt: 'Greet Ann', expected_negative_keywords: ['gratis'] },
  ];
  const cwd = project(demoPlugin({ 'skills/greet/evals/evals.json': evals }));
  const plan = await lab(['evaluate', '--dry-run'], { cwd });
  const [lines] = /^keys:\n( {2}.*\n){2}/m.exec(plan.stdout + plan.stderr);
  assert.equal(lines, 'keys:\n  mood: remark  # "calm"\n  expected_negative_keywords: remark  # ["gratis"]\n');

  const held = await evaluate(cwd, model(), ONCE);
  assert.deepEqual(
    [held.code, held.cases.a.verdict, held.cases.a.reason_tag],
    [1, 'PARTIAL', { kind: 'keys-unmapped', keys: ['mood'] }],
  );
  assert.match((await lab(['report', 'latest'], { cwd })).stdout, /Next: Map the unknown keys/);

  write(cwd, { 'skill-lab.yaml': lines.replace('keywords: remark', 'keywords: must_contain') });
  const { cases, card } = await evaluate(cwd, model(), ONCE);
  assert.deepEqual(
    [cases.a, cases.b].map(({ verdict, arms }) => [verdict, arms.with.reused]),
    [
      ['PASS', 1],
      ['FAIL', 1],
    ],
  );
  assert.deepEqual(card.warnings, []);
});

test('with --skill, a faulty suite fails the run only if it may be about that skill', async () => {
  const cwd = project(
    demoPlugin({
      'skills/greet/evals/evals.json': [greets],
      'skills/part/SKILL.md': skillFile('part'),
      'skills/part/evals/evals.json': [greets, { ...greets, files: ['gone.csv'] }],
      'evals/theirs/case.yaml': 'steps: [build]\n',
    }),
  );
  assert.equal((await evaluate(cwd, model(), [...ONCE, '--skill', 'greet'])).code, 0);
  assert.equal((await evaluate(cwd, model(), [...ONCE, '--skill', 'part'])).code, 2);
});
