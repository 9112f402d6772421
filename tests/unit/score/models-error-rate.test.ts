import assert from 'node:assert/strict';
import { test } from 'node:test';
import { worstExitCode } from '../../../lib/cli/exit-code.ts';
import { DEFAULT_DECISION } from '../../../lib/model/comparison.ts';
import { compareCases } from '../../../lib/score/comparison.ts';
import { armOf, caseOf, trialOf } from '../../../scripts/simulate/cases.ts';
import { seeded } from '../../../scripts/simulate/worlds.ts';

const [MODELS, REPEATS] = [6, 100];

/** The share of runs in which a skill that does nothing is called better or worse on any model. */
function falseCalls(decision) {
  const random = seeded(1);
  const arm = (name) => armOf(Array.from({ length: 5 }, (_, n) => trialOf(name + n, Number(random() < 0.5))));
  const isCalled = () => {
    const cases = ['a', 'b', 'c', 'd'].map((id) => caseOf(id, { with: arm('with'), without: arm('without') }));
    return ['better', 'worse'].includes(compareCases(cases, decision).verdict);
  };
  const runs = Array.from({ length: REPEATS }, () => Array.from({ length: MODELS }, isCalled).includes(true));
  return runs.filter(Boolean).length / REPEATS;
}

test('the models share one error rate, where each alone would add its own', () => {
  const [shared, apart] = [{ ...DEFAULT_DECISION, models: MODELS }, DEFAULT_DECISION].map(falseCalls);
  assert.ok(shared <= 0.05 && apart > 0.05, `${shared} and ${apart}`);
});

test('the worst exit code is a measured failure, then what went unmeasured, then a partial', () => {
  const codes = [
    [0, 0],
    [0, 1],
    [3, 1],
    [3, 4],
    [4, 2, 3],
  ];
  assert.deepEqual(codes.map(worstExitCode), [0, 1, 3, 4, 2]);
});
