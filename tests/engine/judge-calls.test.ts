import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as z from 'zod';
import { readJudgeRequest } from '../../lib/grade/judge-prompt.ts';
import { fakeLab } from '../support/fake-lab.ts';
import { verdicts } from '../support/model.ts';
import { demoPlugin, rubric } from '../support/project.ts';

const ids = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `c${from + index}`);
const suite = (count) => {
  const criteria = ids(1, count).map((id) => `PASS: Point ${id}`);
  return demoPlugin({ 'evals/a/test.md': rubric('Greet Ann', criteria) });
};
const asked = ({ questions }) =>
  questions.map(({ parts }) => readJudgeRequest(parts.at(-1).text).criteria.map(({ id }) => id));

test('a call holds at most ten criteria, and the calls on a trial differ only in their last part', async () => {
  const lab = fakeLab(suite(17), {
    judge: (judged) => verdicts(judged, (text) => (/c12$/.test(text) ? 'FAIL' : 'PASS')),
  });
  const { card } = await lab.evaluate({ runs: 1 });
  assert.deepEqual(asked(lab), [ids(1, 9), ids(10, 17)]);
  const failed = card.cases[0].arms.with.trials[0].verdicts.filter(({ result }) => result !== 'pass');
  assert.deepEqual(
    failed.map(({ grader }) => grader),
    ['c12'],
  );
  const [first, second] = lab.questions.map(({ system, shared, parts, schema, sharesParts }) => ({
    ...{ system, shared, sharesParts },
    evidence: parts.slice(0, -1),
    schema: z.toJSONSchema(schema),
  }));
  assert.deepEqual([first, first.sharesParts], [second, true]);
});

test('--criteria-per-call is counted in the plan, and has the stored trials graded again, once', async () => {
  const lab = fakeLab(suite(3));
  assert.deepEqual((await lab.evaluate({ runs: 1 })).paid, [1, 1]);
  assert.equal(lab.questions[0].sharesParts, false, 'evidence that one call reads is not worth a write');
  assert.deepEqual((await lab.evaluate({ runs: 1, criteriaPerCall: 1 })).paid, [0, 3]);
  assert.equal(lab.plans.at(-1).forecast.judge_calls, 3);
  assert.deepEqual(asked(lab).slice(1), [['c1'], ['c2'], ['c3']]);
  assert.deepEqual((await lab.evaluate({ runs: 1, criteriaPerCall: 1 })).paid, [0, 0]);
});

test('a pass with no true quote is asked again by itself, and a script may answer every id of the schema', async () => {
  const entry = (id, quote) => ({ id, explanation: 'Scripted.', basis: 'quote', quotes: [quote], result: 'PASS' });
  const lab = fakeLab(suite(3), {
    trial: () => 'Ahoy there, Ann.',
    judge: ({ criteria }) => {
      const quote = (id) => (criteria.length > 1 && id !== 'c1' ? 'Shiver me timbers' : 'Ahoy there, Ann');
      return { json: { criteria: ids(1, 3).map((id) => entry(id, quote(id))), notes: '' } };
    },
  });
  const { card } = await lab.evaluate({ runs: 1 });
  assert.deepEqual([asked(lab), card.cases[0].verdict], [[ids(1, 3), ['c2'], ['c3']], 'PASS']);
});
