import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { caseNames, named } from '../../../lib/model/case-name.ts';
import { filterCases } from '../../../lib/suite/filter.ts';

const caseOf = (target, skill, name, kind = 'conversation', file = 'evals.json') => ({
  id: `${target}/${skill}/${file}#${name}`,
  name,
  target: { name: target },
  subject: { kind: 'skill', name: skill },
  action: { kind },
});
const namesOf = (cases) => [...caseNames(cases.map(named)).values()];
const chosen = (cases, pattern) => filterCases(cases, { cases: [pattern], scenarios: [], tags: [], skills: [] });

test('a number gets its skill, and so does a name that two skills share', () => {
  const cases = [
    caseOf('ship', 'greet', '5'),
    caseOf('ship', 'greet', 'eval-06'),
    caseOf('ship', 'greet', '5', 'probe', 'triggers.json'),
    caseOf('ship', 'greet', 'basic'),
    caseOf('ship', 'toast', 'basic'),
    caseOf('ship', 'toast', 'grace'),
  ];
  assert.deepEqual(namesOf(cases), [
    'greet 5',
    'greet eval-06',
    'greet probe 5',
    'greet basic',
    'toast basic',
    'grace',
  ]);
  assert.deepEqual(chosen(cases, '5'), [cases[0], cases[2]]);
  assert.deepEqual(chosen(cases, 'toast *'), cases.slice(4));
  // A glob that matches a case's own name takes in no other case through its skill's name.
  assert.deepEqual(chosen(cases, 'gr*'), [cases[5]]);
  assert.throws(
    () => chosen(cases, 'greet 7'),
    ({ problems }) => /Choose from: greet 5, greet eval-06/.test(problems[0].fix),
  );
});

test('every case has a name of its own, with which --case chooses it alone', () => {
  const parts = [
    ['a', 'b'],
    ['greet', 'toast'],
    ['1', '2', 'basic', 'два слова'],
    ['conversation', 'probe'],
    ['x', 'y'],
  ];
  const one = fc.tuple(...parts.map((values) => fc.constantFrom(...values))).map((each) => caseOf(...each));
  fc.assert(
    fc.property(fc.uniqueArray(one, { minLength: 1, maxLength: 8, selector: ({ id }) => id }), (cases) => {
      assert.deepEqual(
        namesOf(cases).map((name) => chosen(cases, name)),
        cases.map((each) => [each]),
      );
    }),
    { seed: 1, numRuns: 60 },
  );
});
