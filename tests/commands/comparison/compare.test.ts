import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { runComparisonSchema } from '../../../lib/model/comparison.ts';
import { evaluate, lab } from '../../support/in-process.ts';
import { script, verdicts } from '../../support/model.ts';
import { demoPlugin, project, rubric, skillFile, write } from '../../support/project.ts';

test('two stored runs are compared on the cases that are the same in both', async () => {
  const suite = Object.fromEntries(
    ['a', 'b', 'c', 'd'].map((name) => [`evals/${name}/test.md`, rubric(`/greet ${name}`)]),
  );
  const cwd = project(demoPlugin(suite));
  const model = script({ judge: (judged) => verdicts(judged, () => 'FAIL') });
  const run = async (...names) => {
    await evaluate(cwd, model, ['evals/b', '--runs', '4']);
    return (await evaluate(cwd, model, ['--runs', '1', ...names.flatMap((name) => ['--case', name])])).card;
  };
  const older = await run('a', 'b', 'd');
  write(cwd, { 'skills/greet/SKILL.md': skillFile('greet'), 'evals/d/test.md': rubric('/greet d', ['PASS: Waves']) });
  model.judge = (judged) => verdicts(judged);
  const newer = await run('b', 'c', 'd');
  const [, newerB, , olderB] = (await lab(['runs', '--json'], { cwd })).json.runs.map(({ run_id }) => run_id);
  const compare = (...args) => lab(['compare', ...args], { cwd });

  const result = runComparisonSchema.parse((await compare(older.run_id, 'latest', '--json')).json);
  const names = (ids) => ids.map((id) => id.at(-1));
  assert.deepEqual([result.only_in_old, result.only_in_new, result.changed].map(names), [['a'], ['c'], ['d']]);
  assert.deepEqual(
    [result.comparison.paired, result.comparison.delta, result.comparison.verdict],
    [1, 1, 'inconclusive'],
  );

  const [forwards, backwards, itself] = [
    await compare(olderB, newerB),
    await compare(newerB, olderB),
    await compare(olderB, olderB),
  ];
  assert.deepEqual([forwards.code, backwards.code, itself.code], [0, 2, 0]);
  assert.match(forwards.text, /Better: 100% now, 0% before \(\+100 points/);
  assert.deepEqual([result.comparison.fixed, result.comparison.broke].map(names), [['b'], []]);
  assert.match(backwards.text, /Worse: the edit broke 1 case\..*Broke: b \(0% now, 100% before, after 4 trials\)/);
  assert.match(itself.text, /Unchanged: the edit reached no case\./);

  const variant = (name, changes) => join(write(cwd, { [`${name}/scorecard.json`]: { ...newer, ...changes } }), name);
  const remodelled = newer.cases.map((each) => ({ ...each, model: 'claude-other', judge_model: 'claude-stern' }));
  const provenance = { ...newer.provenance, claude_version: '9.9.9', host_version: '9.9.9' };
  const warned = await compare(older.run_id, variant('remodelled', { cases: remodelled, provenance }));
  assert.match(warned.text, /model differs.*claude-other.*judge differs.*claude-stern.*Claude Code differs.*9\.9\.9/);

  const refusals = [
    [variant('rehearsal', { scripted: true }), /is a rehearsal against a scripted model, and the other run is real/],
    [variant('disjoint', { cases: newer.cases.filter(({ name }) => name !== 'b') }), /no case in common: in 1 case/],
    ['nowhere', /There is no run "nowhere"/],
  ];
  for (const [other, message] of refusals) {
    const { code, stdout, text } = await compare(older.run_id, other);
    assert.deepEqual([code, stdout], [3, '']);
    assert.match(text, message);
  }
});
