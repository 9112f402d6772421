import assert from 'node:assert/strict';
import { test } from 'node:test';
import { greeting, greetSuite, honest } from '../../support/greeting.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, verdicts } from '../../support/model.ts';
import { skillFile } from '../../support/project.ts';

test('a judge that is down for the baseline alone gives no gain', async () => {
  const judge = (judged) => (judged.evidence.includes('Ahoy') ? verdicts(judged) : { error: { status: 529 } });
  const model = script({ ...honest, judge });
  const { code, cases } = await evaluate(greetSuite([greeting]), model, ['--runs', '1']);
  assert.deepEqual([code, cases[1].delta, cases[1].arms.without.errors], [3, null, 1]);
});

test('assertions and expectations score alike, no checks cannot pass, and --threshold decides', async () => {
  const checks = ['Says Ahoy', 'Rhymes'];
  const cwd = greetSuite([
    { id: 1, prompt: 'Greet Sam', assertions: checks },
    { id: 2, prompt: 'Greet Kim', expectations: checks },
    { id: 3, prompt: 'Greet Lee' },
  ]);
  const judge = (judged) => verdicts(judged, (text) => (text === 'Rhymes' ? 'PARTIAL' : 'PASS'));
  const model = script({ judge });
  const run = (...args) => evaluate(cwd, model, ['--runs', '1', '--ablation', 'none', ...args]);
  const outcomes = ({ code, card }) => [
    code,
    ...card.cases.map(({ verdict, arms }) => `${verdict} ${arms.with.score}`),
  ];
  assert.deepEqual(outcomes(await run()), [2, 'FAIL 0.5', 'FAIL 0.5', 'null null']);
  const lenient = await run('--threshold', '0.5');
  assert.deepEqual(outcomes(lenient), [3, 'PASS 0.5', 'PASS 0.5', 'null null']);
  assert.match(lenient.cases[3].reason, /no checks, so it cannot pass/);
  assert.equal(lenient.cases[1].arms.without, undefined);
});

test('the filters choose cases, and one that matches nothing is an error', async () => {
  const cwd = greetSuite(
    [
      { ...greeting, slug: 'short', tags: ['quick'] },
      { ...greeting, slug: 'long' },
    ],
    { 'skills/wave/SKILL.md': skillFile('wave'), 'skills/wave/evals/evals.json': [{ ...greeting, slug: 'shore' }] },
  );
  const plan = (...args) => lab(['evaluate', '--dry-run', '--json', ...args], { cwd });
  const rows = [
    [[], 'short 6, long 6, shore 6'],
    [['--case', 'sho*', '--runs', '2'], 'short 4, shore 4'],
    [['--tag', 'quick', '--ablation', 'none'], 'short 3'],
    [['--skill', 'wave'], 'shore 6'],
    [['--scenario', 'long', '--scenario', 'shore', '--skill', 'greet'], 'long 6'],
  ];
  for (const [args, expected] of rows) {
    assert.equal((await plan(...args)).json.cases.map(({ name, trials }) => `${name} ${trials}`).join(', '), expected);
  }
  const { code, text } = await plan('--scenario', 'lung');
  assert.equal(code, 3);
  assert.match(text, /--scenario lung matches no case.*short, long, shore/);
});
