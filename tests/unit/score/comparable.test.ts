import assert from 'node:assert/strict';
import { test } from 'node:test';
import { caseIdentity, unlikenesses } from '../../../lib/score/comparable.ts';

const measured = (result = {}, run = {}) => ({
  run: { scripted: false, provenance: { judge_version: 2 }, ...run },
  result: {
    id: 'evals/a',
    target: 'demo',
    format: 'x',
    fingerprint: 'f',
    model: 'sonnet',
    judge_model: 'opus',
    ...result,
  },
});
const reasons = (earlier, later = measured()) =>
  unlikenesses(earlier, later)
    .map(({ reason }) => reason)
    .join();

test('an earlier result is comparable unless one named thing differs', () => {
  assert.equal(reasons(measured()), '');
  assert.equal(reasons(measured({ model: 'haiku' })), 'the model differs: haiku, then sonnet');
  assert.equal(reasons(measured({ judge_model: 'haiku' })), 'the judge differs: haiku, then opus');
  assert.equal(reasons(measured({ fingerprint: 'g' })), 'its task or its graders changed');
  assert.equal(reasons(measured({}, { scripted: true })), 'only one run is a rehearsal');
});

test("a change in the judge's evidence matters only where there is a judge", () => {
  const released = { provenance: {} };
  assert.match(reasons(measured({}, released)), /shown other evidence/);
  assert.equal(reasons(measured({ judge_model: null }, released), measured({ judge_model: null })), '');
});

test('a case is the same whether or not its id was given the name of its plugin', () => {
  const identity = (id, target) => caseIdentity({ id, target, format: 'x' });
  assert.equal(identity('demo:evals/a', 'demo'), identity('evals/a', 'demo'));
  assert.notEqual(identity('evals/a', 'other'), identity('evals/a', 'demo'));
});
