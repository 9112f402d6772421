import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { comparisonExitCode } from '../../../lib/cli/exit-code.ts';
import { comparisonSchema, DEFAULT_DECISION } from '../../../lib/model/comparison.ts';
import { comparisonLists } from '../../../lib/report/comparison-notes.ts';
import { leadingSentence, minDeltaSentence } from '../../../lib/report/leading-sentence.ts';
import { compareCases, isSettled } from '../../../lib/score/comparison.ts';
import { armOf, caseOf, trialOf } from '../../../scripts/simulate/cases.ts';

const arm = (name, scores, fields) => armOf(scores.map((score, n) => trialOf(`${name}${n}`, score, fields)));
const pair = (id, now, before, fields, baseline = 'without') =>
  caseOf(id, { with: arm('a', now), [baseline]: arm('b', before) }, fields);
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const [ALL, NONE] = [
  [1, 1, 1],
  [0, 0, 0],
];
const wins = (count, fields) => times(count, (n) => pair(`win${n}`, ALL, NONE, fields));
const skill = (name) => ({ subject: { kind: 'skill', name } });

const findingsOf = (line) =>
  comparisonLists({ baseline: 'without', worse_cases: [], skills: [line] }, new Map(), new Set())[0].items[0].text;

test('four cases that all win are clear, but are four tasks; with more the gain holds beyond them', () => {
  const four = compareCases(wins(4));
  assert.deepEqual([four.delta, four.verdict, four.tasks.n, four.tasks.verdict], [1, 'better', 4, 'inconclusive']);
  assert.equal(
    leadingSentence(four),
    'Helps: 100% with it, 0% without (+100 points; likely +66 to +100). That is shown for these 4 cases only. To speak for other requests too, it takes about 6 different cases.',
  );
  assert.equal(compareCases(wins(5)).tasks.verdict, 'inconclusive');
  assert.match(leadingSentence(compareCases(wins(6))), /Expect the same on other requests like these/);
});

test('translations of one task count once', () => {
  const comparison = compareCases(wins(8, { group: 'greeting' }));
  assert.deepEqual([comparison.verdict, comparison.tasks.n, comparison.tasks.verdict], ['better', 1, 'inconclusive']);
});

test('a case counts once with the twin that it names, one way, both ways or in a chain', () => {
  const twins = { a: 'b', b: null, c: 'd', d: 'c', e: 'f', f: 'g', g: null, h: null };
  const cases = Object.entries(twins).map(([id, group]) => pair(id, ALL, NONE, { group }));
  assert.equal(compareCases(cases).tasks.n, 4);
});

test('one case with one trial is inconclusive, gets no number, and says what would settle it', () => {
  const comparison = compareCases([pair('a', [1], [0], {}, 'old')]);
  assert.deepEqual([comparison.delta, comparison.verdict, comparison.runs_needed], [1, 'inconclusive', 12]);
  assert.match(leadingSentence(comparison), /^Too few trials to tell: 100% now, 0% before\. About 12 trials a case/);
  assert.equal(compareCases([pair('a', [1, 1, 1, 1], [0, 0, 0, 0])]).verdict, 'better');
});

test("one skill's gain does not mask another's loss", () => {
  const losses = times(2, (n) => pair(`loss${n}`, NONE, ALL, skill('wave')));
  const comparison = compareCases([...wins(8), ...losses]);
  assert.deepEqual([comparison.verdict, comparison.gate, comparisonExitCode(comparison)], ['better', 'failed', 2]);
  assert.deepEqual(
    comparison.skills.map(({ confidence }) => confidence),
    [0.9875, 0.9875],
  );
  assert.deepEqual(
    comparison.worse_cases.map(({ id }) => id),
    ['loss0', 'loss1'],
  );
  assert.match(
    leadingSentence(comparison),
    /^wave: Hurts: .*\(-100 points; .* Over all 10 cases, helps: .*\+60 points/,
  );
});

test('probes stay out of the Δ of workflows, and are gated on a line of their own', () => {
  const probes = times(3, (n) => pair(`probe${n}`, NONE, ALL, { action: 'probe' }, 'old'));
  const comparison = compareCases([pair('work', ALL, ALL, {}, 'old'), ...probes]);
  assert.deepEqual([comparison.delta, comparison.paired, comparison.gate], [0, 1, 'failed']);
  assert.match(leadingSentence(comparison), /^greet: .* greet \(probes\): Worse: /);
  assert.equal(compareCases(probes).delta, -1);
});

test('shared trials add no variance', () => {
  const shared = times(3, (n) => caseOf(`same${n}`, { with: arm('a', [0, 1, 1]), old: arm('a', [0, 1, 1]) }));
  const edited = pair('edited', [1, 0, 1], [0, 1, 0], {}, 'old');
  const [alone, among] = [compareCases([edited]), compareCases([edited, ...shared])];
  assert.equal(among.p_value, alone.p_value);
  assert.ok(among.interval.every((end, n) => Math.abs(end - alone.interval[n] / 4) < 1e-9));
  assert.deepEqual([compareCases(shared).verdict, isSettled(compareCases(shared))], ['unchanged', true]);
});

test('an error is never scored, and a loss that stands without being measured in full is exit 3', () => {
  const comparison = compareCases([...times(6, (n) => pair(`a${n}`, [0, null, 0], ALL)), pair('b', ALL, [null])]);
  assert.deepEqual([comparison.delta, comparison.verdict, comparisonExitCode(comparison)], [-1, 'worse', 3]);
  assert.deepEqual(
    comparison.unpaired.map(({ id }) => id),
    ['b'],
  );
  assert.deepEqual(comparison.cost_usd, { with: null, baseline: null });
  assert.match(leadingSentence(comparison), /1 other case could not be compared/);
});

test('a loss against the old version stays exit 2 when only a third arm has errors', () => {
  const cases = times(3, (n) =>
    caseOf(`a${n}`, { with: arm('a', NONE), old: arm('b', ALL), without: arm('c', [null]) }),
  );
  assert.equal(comparisonExitCode(compareCases(cases)), 2);
});

test('--min-delta is met, straddled or missed by the interval', () => {
  const cases = times(10, (n) => pair(`a${n}`, [1, 1, 1], [1, 0, 0]));
  const level = times(10, (n) => pair(`a${n}`, ALL, ALL));
  const gated = (results, min_delta) => compareCases(results, { ...DEFAULT_DECISION, min_delta });
  assert.deepEqual(
    [0, 0.3, 0.6, 0.95].map((bar) => comparisonExitCode(gated(cases, bar))),
    [0, 0, 1, 2],
  );
  assert.deepEqual(
    [-0.2, -0.05, 0, 0.2].map((bar) => comparisonExitCode(gated(level, bar))),
    [0, 1, 1, 2],
  );
  assert.deepEqual([isSettled(gated(level, -0.2)), isSettled(gated(cases, 0.6))], [true, false]);
  assert.match(minDeltaSentence(gated(level, -0.05), -0.05), /may be above or below -5 points/);
  assert.match(leadingSentence(gated(level, -0.05)), /About 12 trials/);
});

test('a gain that only a regex gives is shown by grader, and called the format', () => {
  const graders = [
    { name: 'heading', type: 'regex', text: '^## Ahoy', weight: 3, hard: false },
    { name: 'polite', type: 'judge', text: 'Is polite', weight: 1, hard: false },
  ];
  const graded = (name, heading) => {
    const verdicts = [
      { grader: 'heading', credit: heading },
      { grader: 'polite', credit: 1 },
    ];
    return arm(name, Array(3).fill((3 * heading + 1) / 4), { verdicts });
  };
  const cases = times(2, (n) => caseOf(`a${n}`, { with: graded('a', 1), without: graded('b', 0) }, { graders }));
  const [line] = compareCases(cases).skills;
  assert.deepEqual(
    line.graders.map(({ name, contribution }) => [name, contribution]),
    [
      ['heading', 0.75],
      ['polite', 0],
    ],
  );
  assert.match(findingsOf(line), /\+75 of the \+75 points \(heading\).*only the format/);
});

test('a skill that helps when it fires needs its description fixed, and one that never fires gets no credit', () => {
  const trials = [true, false, false].map((fired, n) => trialOf(`a${n}`, Number(fired), { fired }));
  const [line] = compareCases([caseOf('a', { with: armOf(trials), without: arm('b', NONE) })]).skills;
  assert.match(findingsOf(line), /100% in the 1 trial where it loaded, and 0% in the 2 .* Fix the description/);
  const idle = (fields) =>
    compareCases(
      times(4, (n) => caseOf(`a${n}`, { with: arm('a', ALL, { fired: false }), without: arm('b', NONE) }, fields)),
    );
  assert.match(leadingSentence(idle()), /^Never loaded, so no difference is put down to it\.$/);
  assert.deepEqual(idle({ selection: [{ expect: 'quiet', skills: [], held: true }] }).skills[0].findings, []);
});

test('the comparison fits its schema, and is the same in whatever order the cases come', () => {
  const scores = fc.array(fc.constantFrom(0, 0.1, 1 / 3, 0.7, 1, null), { minLength: 1, maxLength: 4 });
  const suites = fc.array(fc.tuple(scores, scores, fc.constantFrom('a', 'b'), fc.nat()), {
    minLength: 1,
    maxLength: 8,
  });
  const holds = (rows) => {
    const cases = rows.map(([now, before, name], n) =>
      pair(`c${n}`, now, before, {
        ...skill(name),
        status: now.some((each) => each !== null) ? 'measured' : 'infra-error',
      }),
    );
    const shuffled = cases.toSorted((a, b) => rows[cases.indexOf(a)][3] - rows[cases.indexOf(b)][3]);
    assert.deepEqual(comparisonSchema.parse(compareCases(shuffled)), compareCases(cases));
  };
  fc.assert(fc.property(suites, holds), { seed: 1, numRuns: 200 });
});
