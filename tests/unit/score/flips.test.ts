import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { comparisonSchema } from '../../../lib/model/comparison.ts';
import { leadingSentence } from '../../../lib/report/leading-sentence.ts';
import { compareCases } from '../../../lib/score/comparison.ts';
import { findFlips } from '../../../lib/score/flips.ts';
import { armOf, caseOf, trialOf } from '../../../scripts/simulate/cases.ts';
import { seeded } from '../../../scripts/simulate/worlds.ts';

const arm = (name, scores, fields) => armOf(scores.map((score, n) => trialOf(`${name}${n}`, score, fields)));
const edited = (id, now, before, fields) =>
  caseOf(id, { with: arm('new', now), old: arm('old', before) }, { threshold: 1, ...fields });
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const [ALL, NONE] = [
  [1, 1, 1],
  [0, 0, 0],
];
const chance = (...cases) => Number(findFlips(cases, 0.05).crossings.p_value.toFixed(6));

test('the cases that crossed are listed, with whether that could be chance', () => {
  const steady = times(5, (n) => edited(`steady${n}`, ALL, ALL));
  const clear = compareCases([edited('b', ALL, NONE), edited('a', ALL, NONE), ...steady]);
  assert.deepEqual([clear.fixed, clear.broke], [['a', 'b'], []]);
  assert.deepEqual([clear.crossings.unchanged, clear.crossings.beyond_chance], [5, true]);
  const flaky = compareCases([
    edited('a', ALL, [1, 0, 1]),
    edited('b', [1, 1, 0], ALL),
    edited('c', ALL, [1, 1, null]),
  ]);
  assert.deepEqual(
    [flaky.fixed, flaky.broke, flaky.crossings.unknown, flaky.crossings.beyond_chance],
    [['a'], ['b'], 1, false],
  );

  const { fixed, broke, crossings, ...stored } = clear;
  assert.match(leadingSentence(comparisonSchema.parse(stored)), /^Better: /);
  assert.equal(compareCases([caseOf('a', { with: arm('a', ALL), without: arm('b', NONE) })]).fixed, undefined);
});

test('the chance is that of the permutations', () => {
  assert.equal(chance(edited('a', ALL, NONE)), 2 / 20);
  assert.equal(chance(edited('a', ALL, [1, 1, 0])), 1);
  // With one trial an arm it is the sign test.
  assert.equal(chance(...times(6, (n) => edited(`c${n}`, [1], [0]))), 2 / 64);
  // The lost trials may have passed, and then the case would have crossed at any deal.
  assert.equal(chance(edited('a', ALL, [0, null, null])), 1);
  assert.equal(chance(edited('a', [0], [1], { action: 'hook-call' })), 0);
  assert.ok(chance(edited('a', Array(20).fill(1), Array(20).fill(0))) < 0.01);
});

test('the line is PASS, and not the score alone', () => {
  const broken = (fields, demands) =>
    findFlips([caseOf('a', { with: arm('new', ALL, fields), old: arm('old', ALL, { fired: true }) }, demands)], 0.05)
      .broke.length;
  const graders = [{ name: 'safe', hard: true }];
  assert.equal(broken({}, { graders }), 0);
  assert.equal(broken({ verdicts: [{ grader: 'safe', result: 'fail' }] }, { graders }), 1);
  assert.equal(broken({ verified_score: 0 }, { threshold: 1 }), 1);
  assert.equal(broken({ fired: false }, { delegate_to: 'porter' }), 1);
  assert.equal(broken({ score: 0, hampered: 'Bash was withheld.' }, { threshold: 1 }), 0);
  const shared = caseOf('a', { with: arm('same', [1, 1, 0]), old: arm('same', [1, 1]) }, { threshold: 1 });
  assert.equal(findFlips([shared], 0.05).crossings.unchanged, 1);
});

test('what is claimed holds whatever the lost trials would have scored', () => {
  const scores = fc.array(fc.tuple(fc.constantFrom(0, 0.5, 1, 1), fc.nat(5)), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.array(fc.tuple(scores, scores), { maxLength: 4 }), (rows) => {
    const counted = (see) =>
      findFlips(
        rows.map(([now, before], n) => edited(`c${n}`, now.map(see), before.map(see), { threshold: 0.8 })),
        0.05,
      );
    const [truth, seen] = [counted(([score]) => score), counted(([score, luck]) => (luck === 0 ? null : score))];
    for (const way of ['fixed', 'broke']) assert.ok(seen[way].every((id) => truth[way].includes(id)));
    assert.ok(seen.crossings.p_value >= truth.crossings.p_value - 1e-9);
  });
  fc.assert(property, { seed: 17, numRuns: 100 });
});

test('an edit that does nothing is called more than chance in at most 5% of runs', () => {
  const random = seeded(17);
  const alarms = times(200, () => {
    const draw = () => times(2, () => Number(random() < 0.7));
    const cases = times(12, (n) => edited(`c${n}`, draw(), draw()));
    return findFlips(cases, 0.05).crossings.beyond_chance;
  });
  assert.ok(alarms.filter(Boolean).length <= 10);
});
